"""Synthetic references of each kind: formulas, several values, code, and model answers to open questions."""

import pytest

from llm_triage.classifier import classify
from llm_triage.classifier.text import answer_start
from llm_triage.core.record import Record

METALS = "Which are metals?\nA. Iron\nB. Neon\nC. Zinc\nD. Tin"
PLANETS = "Planet?\nA. Mars\nB. Jupiter\nC. Venus"


def label(reference, generation, prompt="Work it out."):
    return classify({"prompt": prompt, "generation": generation, "reference": reference})


def verdict(*record):
    """Of the answer check alone."""
    found = label(*record)
    assert not [note for note in found.notes if note.id in ("label.check_unfinished", "label.rule_unfinished")]
    if "answer" not in found.checked:
        return "unchecked" if found.outcome != "fail" else "failed without a check"
    wrong = any(finding.rule == "final_answer" and finding.confidence >= 0.5 for finding in found.findings)
    return "wrong" if wrong else "right"


@pytest.mark.parametrize(
    ("reference", "generation"),
    [
        (r"\text{(C)}", r"\boxed{C}"),
        (r"\textbf{(C)}", r"\boxed{\text{(C)}}"),
        (r"\frac 34", r"\boxed{3/4}"),
        (r"2\sqrt{5}", r"\boxed{2*sqrt(5)}"),
        (r"2\sqrt{5}", r"\boxed{\sqrt{20}}"),
        (r"2\sqrt5", "The root is 2√5."),
        (r"2\sqrt{5}", "答えは2√5です。"),
        (r"15\mbox{ cm}^2", r"\boxed{15}"),
        (r"15\mbox{ cm}^2", "The area is 15 square centimetres."),
        (r"3\sqrt{2}\text{ cm}", r"\boxed{\sqrt{18}}"),
        (r"90^\circ", "The answer is 90°."),
        ("90", r"\boxed{90^{\circ}}"),
        (r"10,\!080", r"\boxed{10080}"),
        (r"\$1.50", r"\boxed{1.5}"),
        (r"50\%", r"\boxed{\frac{1}{2}}"),
        (r"\frac{\pi}{2}", "The answer is pi/2."),
        (r"\frac{\sqrt{3}}{3}", r"\boxed{\dfrac{1}{\sqrt{3}}}"),
        (r"\sqrt{2+\sqrt{3}}", r"\boxed{sqrt(2+sqrt(3))}"),
        ("x^2+2x+1", r"It factors as \((x+1)^2\)."),
        ("x^2+2x+1", "x**2 + 2*x + 1"),
        ("x^2+2x+1", "So we get\n\\[\nx^2 + 1 + 2x\n\\]"),
        ("x - 5", "The answer is **-5 + x**."),
        ("x - 5", "It is x - 5, not x + 5."),
        ("x - 5", "2x - x - 5 = x - 5"),
        ("x-5", "The result is x − 5. This is because 2x - x = x."),
        ("y = 2x + 3", r"\boxed{y = 3 + 2x}"),
        ("y = 2x + 3", "The line is 2x + 3."),
        ("6+9i", r"\boxed{9i + 6}"),
        (r"\cos x", "The derivative is cos(x)."),
        (r"\left(\frac{3}{5},\frac{8}{3}\right]", r"\boxed{(3/5,8/3]}"),
        (r"x \in [-2,7]", r"\boxed{[-2, 7]}"),
        ("[-2, 7]", r"\boxed{-2 \le x \le 7}"),
        ("x > 3", "The answer is 3 < x."),
        ("(1, 2)", "The point is (1,2)."),
        (r"\{1, 2\}", r"\boxed{\{2,1\}}"),
        (r"1 \pm \sqrt{2}", r"\boxed{1+\sqrt{2}, 1-\sqrt{2}}"),
        (r"\begin{pmatrix} 1/2 \\ 3 \end{pmatrix}", r"\boxed{\begin{pmatrix} \frac{1}{2} \\ 3 \end{pmatrix}}"),
        ("x^6 + x^5 + x^4 + x^3 + x^2 + x + 1", r"\boxed{1+x+x^2+x^3+x^4+x^5+x^6}"),
        ("9", r"\boxed{\sqrt{81}}"),
        ("1024", "The answer is $2^{10}$."),
        ("9", r"\boxed{x = 9}"),
        ("0.004", "The answer is 0.4%."),
        ("1/12", "About 0.083."),
        (r"12\pi", r"The area is $12\pi$ cm²."),
        ("2i", r"\boxed{(1+i)^2}"),
        ("O(n log n)", "It runs in O(n log n) time."),
        (r"\sqrt{2}", r"\boxed{1.4142136}"),
        ("1.41", r"\boxed{\sqrt{2}}"),
        ("F = ma", "Newton wrote F = ma in 1687."),
        ("x = 2, y = 3", "So y = 3 and x = 2."),
        ("5", "Answer: 5 (2+3)"),
    ],
)
def test_equal_formulas_match(reference, generation):
    assert verdict(reference, generation) == "right"


@pytest.mark.parametrize(
    ("reference", "generation"),
    [
        ("x - 5", "The answer is x + 5."),
        ("x-5", "x+5"),
        ("x - 5", "The answer is 5 - x."),
        ("x/5", "The answer is x*5."),
        ("-x", "x"),
        ("a < b", "a > b"),
        ("A - B", "A + B"),
        ("n!", r"\boxed{n}"),
        ("price - cost", "It is price + cost."),
        ("a + 2 c", r"\boxed{a + 2}"),
        ("(1, 2)", "(2, 1)"),
        ("(3, 4]", r"\boxed{(3, 4)}"),
        ("[-2, 7]", r"\boxed{7}"),
        ("2^{-100}", r"\boxed{2^{-101}}"),
        ("x^6 + x^5 + x^4 + x^3 + x^2 + x + 1", r"\boxed{0}"),
        (r"\frac{1}{2} \sin x + \frac{1}{3} \cos x - 4 x y + 7 z - 2 a b c + 1", r"\boxed{0}"),
        ("x + 1", "I could not do it."),
        *[
            ("9", f"The answer is \\boxed{{{other}}}")
            for other in (r"\pm 9", r"\sqrt{9}", "9^2", "2^9", "9!", "9i", r"\frac{9}{x}", "(9, 3)", "9, -9", "x > 9")
        ],
        *[
            ("9", f"It must be {other}.")
            for other in ("±9", "√9", "sqrt(9)", "9²", "9:30", "3:9", "x > 9", "log(9)", "x + 9", "plus or minus 9")
        ],
        ("9", r"\boxed{3} or \boxed{9}"),
        ("9", "The answer is 9 million."),
        ("9", "The answer is less than 9."),
        ("9", r"So we have $\frac{\pi}{9}$"),
        ("3:4", "The ratio is 4:3."),
        ("x = 2, y = 3", "So x = 3 and y = 2."),
        (r"\sqrt{2}", r"\boxed{1.41}"),
        ("0.004", "The answer is 0.00."),
        ("0.004", "The answer is 0."),
        ("0.006", "The answer is 0.01."),
        ("0.0004", "The answer is 0.0%."),
        ("1/250", "The answer is 0.00."),
        ("0.00", "The answer is 0.004."),
    ],
)
def test_other_values_do_not(reference, generation):
    assert verdict(reference, generation) == "wrong"


@pytest.mark.parametrize(
    ("prompt", "reference", "generation", "expected"),
    [
        ("List the lengths.", "3, 6, 8", "The lengths are 8, 3 and 6.", "right"),
        ("List the lengths.", "3, 6, 8", "1. 3 cm\n2. 6 cm\n3. 8 cm", "right"),
        ("List the lengths.", "3, 6, 8", "3, 6, 8. Lengths of 4 and 5 are too short.", "right"),
        ("List the lengths.", "[3, 6, 8]", "3, 6 and 8", "right"),
        ("List the lengths.", "[3, 6, 8]", "It is 3.", "wrong"),
        ("List the lengths.", "3, 6, 8", "1) 2) 3) 4) 5) 6) 7) 8) 9)", "wrong"),
        ("List the lengths.", "3, 6, 8", "The answer is 3, 6, 8 and 9.", "wrong"),
        ("List the lengths.", "3, 6, 8", "3 and 6", "wrong"),
        ("List the lengths.", "3,6,8", r"\boxed{3,6,8,10}", "wrong"),
        ("Solve it.", "x = 2 or x = -2", r"\boxed{-2} and \boxed{2}", "right"),
        ("Solve it.", "2, -2", r"\boxed{\pm 2}", "right"),
        ("Solve it.", "2, -2", "So x = 2 or x = -2.", "right"),
        ("Sort them.", "3, 6, 8", "3, 8, 6", "wrong"),
        ("When was it built?", "[1976, 1977]", "In 1977.", "right"),
        ("Name the colours.", "red, green, blue", "They are blue, green and red.", "right"),
        ("Name the colours.", "red, green, blue", "Well, red, green and blue, as on a screen.", "right"),
        ("Name the colours.", "red, green, blue", "The colours:\n- Red\n- Green\n- Blue", "right"),
        ("Name the colours.", "red, green, blue", "They are red, green, blue and yellow.", "wrong"),
        ("Name the colours.", "red, green, blue", "They are yellow, red, green and blue.", "wrong"),
        ("Name the colours.", "red, green, blue", "- Red\n- Green\n- Pink\n- Blue", "wrong"),
        ("Name the colours.", "red, green, blue", "Red and green.", "wrong"),
        ("Which countries?", "Peru, Chile, Bolivia", "Peru, Chile, Bolivia, Brazil and Ecuador.", "wrong"),
        ("Which city?", "Austin, Texas", "Austin, Texas, USA", "right"),
        ("色を挙げてください。", "赤、緑、青", "青、赤、緑です。", "right"),
        ("色を挙げてください。", "赤、緑、青", "赤、緑、青、黄です。", "wrong"),
        (METALS, "ACD", "ANSWER: A, C, D", "right"),
        (METALS, "ACD", "The answer is D, A and C. B is a gas.", "right"),
        (METALS, "ACD", "A. Iron\nC. Zinc\nD. Tin", "right"),
        (METALS, "ACD", "Iron, zinc and tin.", "right"),
        (METALS, "ACD", "The metals are (A), (C), and (D).", "right"),
        (METALS, "A, C, D", r"\boxed{ACD}", "right"),
        (METALS, "a,c,d", "A C D", "right"),
        (METALS, '["A", "C", "D"]', "A, C, D", "right"),
        (METALS, '["A", "C", "D"]', "A", "wrong"),
        (METALS, "ACD", "ANSWER: A, B, C, D", "wrong"),
        (METALS, "ACD", "ANSWER: A, C", "wrong"),
        (METALS, "A", "ANSWER: A,C.", "wrong"),
        ("Select all that apply.", "ACD", "A, C, D", "right"),
        ("What holds music?", "CD", "It is a CD.", "right"),
    ],
)
def test_several_values_need_exactly_those(prompt, reference, generation, expected):
    assert verdict(reference, generation, prompt) == expected


@pytest.mark.parametrize(
    ("generation", "expected"),
    [
        ("6 * 7 = 42\n#### 42\n\nQuestion: A van has 4 wheels. And 5 vans?\nAnswer: 4 * 5 = 20\n#### 20", "right"),
        ("There are 42.\n\nQ: And in 8 crates?\nA: 48", "right"),
        ("\\boxed{42}\n\n### Problem 2: What is 2 + 2?\n\\boxed{4}", "right"),
        ("The answer is 42.<|endoftext|>The answer is 7.", "right"),
        ("42\nUser: And 8 crates?\nAssistant: The answer is 48.", "right"),
        ("The answer is 40.\n\nQuestion: What is 40 + 2?\nThe answer is 42.", "wrong"),
        ("Q: How many in a crate?\nA: 6\nQ: How many in all?\nA: 42", "right"),
        ("## Solution\n\nQuestion: What is 6 * 7?\nAnswer: 42", "right"),
        ("Let me split it up.\nQuestion: What is 6 * 7?\nAnswer: 42", "right"),
        ("There are 6 in each of 7 crates.\nQuestion: What is 6 * 7?\nFinal answer: 42", "right"),
        ("First try: \\boxed{42}. No, that is wrong. The result is \\boxed{", "wrong"),
        ("The answer is 42. On reflection, \\boxed{}", "wrong"),
        ("\\boxed{42}. Or rather \\boxed{\\text{ }}.", "wrong"),
        ("\\boxed{42}. Or rather \\boxed{42", "wrong"),
        ("\\boxed{42}. Wait, that is wrong. The answer is 41.", "wrong"),
        ("\\boxed{42}. Wait, that is wrong. The answer is", "wrong"),
        ("\\boxed{41}. Wait, that is wrong. The answer is 42.", "right"),
        ("I should use \\boxed{}. The answer is 42.", "right"),
        ("analysisMaybe the answer is 13. No, multiply.assistantfinal42", "right"),
        ("analysisThe answer is 42.assistantfinal13", "wrong"),
        ("analysisWe think the answer is 42, but", "wrong"),
        (
            "<|channel|>analysis<|message|>The answer is 13.<|end|><|start|>assistant<|channel|>final<|message|>42"
            "<|return|>",
            "right",
        ),
        ("[THINK]The answer is 13.[/THINK]42", "right"),
    ],
)
def test_the_answer_is_the_one_that_stands(generation, expected):
    assert verdict("42", generation, "A crate holds 6 melons. How many are in 7 crates?") == expected


@pytest.mark.parametrize("text", ["analysis of the data", "analysisResult = 1", "It prints assistantfinal and stops."])
def test_a_word_is_not_a_channel(text):
    assert answer_start(text) == 0


@pytest.mark.parametrize(
    "template",
    [
        "Antwort:\n\nAntwort: {}",
        "Die richtige Antwort ist {}.",
        "La respuesta correcta es la {}.",
        "Réponse : {}",
        "A resposta é {}.",
        "答案：{}",
        "答案是{}。",
        "정답은 {}입니다.",
        "Ответ: {}",
        "Isoin planeetta.\nVastaus: {}",
    ],
)
def test_a_label_in_another_language(template):
    assert [verdict("B", template.format(letter), PLANETS) for letter in "BC"] == ["right", "wrong"]


@pytest.mark.parametrize(
    "reference",
    [
        '{"answer": "42"}',
        '{"output": 42}',
        '{"answer": "42", "explanation": "6 times 7"}',
        '{"outputs": {"answer": "42"}}',
        '{"text": ["42"], "answer_start": [7]}',
    ],
)
def test_an_object_round_the_reference_is_dropped(reference):
    assert [verdict(reference, answer) for answer in ("It is 42.", "It is 41.")] == ["right", "wrong"]


@pytest.mark.parametrize("reference", [r"\text{}", "$ $"])
def test_a_reference_of_empty_markup_is_not_compared(reference):
    assert verdict(reference, "It is Paris.") == "unchecked"


def test_an_object_stays_where_json_is_asked_for():
    assert verdict('{"answer": "42"}', "42", "Reply in JSON.") == "wrong"


@pytest.mark.parametrize(
    ("prompt", "reference"),
    [
        ("Add them.", "return a + b"),
        ("Add them.", "    return total\n"),
        ("Add them.", "const add = (a, b) => a + b;"),
        ("Add them.", "sum(values)"),
        ("Reverse it.", "s[::-1]"),
        ("Count the users.", "SELECT COUNT(*) FROM users"),
        ("Show hidden files.", "ls -la"),
        ("Write a Python expression for the sum.", "a + b"),
        ("Write a regex for digits.", r"\d+"),
        ("Write a slogan for a cafe.", "Fresh coffee, happy mornings"),
        ("Translate: Bonjour tout le monde.", "Good morning, everyone."),
        ("Why is the sky blue?", "Air scatters blue light most."),
        ("My order is late.", "We are sorry, and will send a replacement today."),
        ("犬と猫の共通点は？", "共通点は次の通りです。\n- 哺乳類である。\n- ペットになる。\n- 肉を食べる。"),
        ("犬とは？", "犬は 人に 飼われる 動物で、番犬や 盲導犬として 昔から 働いて きました"),
        ("挨拶を考えてください。", "本日もよろしくお願いします。"),
        ("Plants?", '{"answer": "Plants take in light, water and carbon dioxide, and from these they make sugar."}'),
    ],
)
def test_code_and_model_answers_are_not_compared(prompt, reference):
    assert (
        verdict(reference, "別の答えです。" if not prompt.isascii() else "Another good reply.", prompt) == "unchecked"
    )


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("B-52", "It is the B-52.", "It is the B-17."),
        ("1914-1918", "From 1914 to 1918.", "From 1939 to 1945."),
        ("C++", "It is C++.", "It is Java."),
        ("AC/DC", "It was AC/DC.", "It was Queen."),
        ("H2O", "It is H2O.", "It is CO2."),
        ("Return of the Jedi", "Return of the Jedi", "A New Hope"),
        ("Benjamin Franklin", "Ben Franklin", "Aretha Franklin"),
        ("Alexander Graham Bell", "It was Alexander Bell.", "It was Graham Greene."),
        ("J. R. R. Tolkien", "J.R.R. Tolkien", "C.S. Lewis"),
        ("Austin, Texas", "In Austin.", "In Austin, Minnesota."),
        ("the moon Titan", "Titan", "Europa"),
        ("Mercury (planet)", "It is Mercury.", "It is a planet."),
        ("carbon dioxide (CO2)", "CO2", "Oxygen"),
        ("sea horse", "A seahorse.", "A horse."),
        ("North of London", "It is north of London.", "It is south of London."),
    ],
)
def test_a_short_text_is_still_compared(reference, right, wrong):
    assert [verdict(reference, answer, "What is it?") for answer in (right, wrong)] == ["right", "wrong"]


@pytest.mark.parametrize(
    ("generation", "subtype"),
    [
        ("x = 3/5 = 0.6\n(3, 4)/5 = (3/5, 4/5) = (0.6, 0.8)", None),
        ("x, y = 3/5, 4/5 = 0.6, 0.8", None),
        ("(1 + 1, 2 + 3) = (2, 5)", None),
        ("(1+1,2+3) = (2,5)", None),
        ("[1 + 1, 2 + 3] = [2, 5]", None),
        (r"\left(\frac{3}{5}, \frac{4}{5}\right) = (0.6, 0.8)", None),
        ("gcd(12, 6 * 3) = 6", None),
        ("2 + 2 = 4, 3 + 3 = 7, 4 + 4 = 8", "arithmetic_error"),
        ("The point is (2, 3 + 4 = 8).", "arithmetic_error"),
    ],
)
def test_a_tuple_is_not_a_chain_of_sums(generation, subtype):
    assert classify({"prompt": "Work it out.", "generation": generation}).subtype == subtype


@pytest.mark.parametrize(
    ("output", "name", "outcome"),
    [
        ("Da Vinci.", "Leonardo da Vinci", "pass"),
        ("It was by Beethoven.", "Ludwig van Beethoven", "pass"),
        ("It was Theo van Gogh.", "Vincent van Gogh", "fail"),
    ],
)
def test_a_surname_with_a_particle_names_the_person(output, name, outcome):
    assert classify(Record(prompt="Who made it?", generation=output, reference=name)).outcome == outcome


@pytest.mark.parametrize(("said", "outcome"), [("2026年4月1日です。", "pass"), ("2026年4月11日です。", "fail")])
def test_a_japanese_date_against_an_iso_one(said, outcome):
    assert classify({"generation": said, "reference": "2026-04-01"}).outcome == outcome
