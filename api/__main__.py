"""`python -m llm_triage` runs the commands, for systems where pip's scripts are not on the PATH."""

from llm_triage.cli.main import main

if __name__ == "__main__":
    main()
