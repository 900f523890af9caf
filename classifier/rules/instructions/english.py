"""Reads the orders in an English sentence. Each reader in `READERS` knows a few kinds."""

import re
from collections.abc import Iterator

from llm_triage.classifier.rules.instructions.english_counts import NEGATION, counts, frequencies, is_topic
from llm_triage.classifier.rules.instructions.instruction import Instruction
from llm_triage.classifier.rules.instructions.instruction import InstructionKind as Kind
from llm_triage.classifier.rules.instructions.material import QUOTED, PromptSentence
from llm_triage.classifier.rules.languages import LANGUAGES
from llm_triage.classifier.rules.number_words import NUMBER_WORDS

_ANSWER = r"(?:responses?|answers?|repl(?:y|ies)|outputs?)"
_PIECE = (
    rf"(?:{_ANSWER}|summary|essay|poem|story|e-?mail|letter|post|text|message|song|article|description|review|joke"
    r"|paragraph|explanation|tweet|speech|report|note|riddle|haiku|limerick|pitch|ad|translation|thing|resume|outline)"
)
_VERBS = """
    write answer respond reply give provide use keep make limit include avoid end finish start begin wrap put add
    explain describe summarize summarise list tell create generate compose draft rewrite return output format do don't
    dont never always only just ensure be refrain highlight italicize italicise bold separate repeat say translate
    mention exclude omit conclude close open sign stay stick aim try remember produce present structure organize
    organise divide split break enclose surround capitalize capitalise type speak talk suggest recommend compare define
    outline expand shorten condense rephrase paraphrase convert turn plan craft come help restrict cap leave skip name
    share discuss state prepare incorporate feature prefix mark elaborate critique stop sum boil cut trim reduce show
    communicate steer work express deliver send restate echo append preface let's
"""
_IMPERATIVE = re.compile(
    r"(?:^|[,;:(—–] ?| -+ )"
    r"(?:\**(?:and|but|also|then|now|so|first|finally|kindly|briefly|explicitly|simply|strictly|ok)\b,? )*"
    rf"\**(?:{'|'.join(_VERBS.split())})\b(?! (?:you|i|we|they)\b)|\bplease\b|\b(?:can|could|would|will) you\b"
    r"|\bi(?: do not| don't|'d| would)? (?:want|need|like|prefer)\b(?! to\b)|\bmake sure\b"
    r"|\byou(?:'re| are)? (?:must|should|need|have to|will|shall|may (?:not|only)|can(?:not|'t| only)|not|only|always"
    r"|never|to|required|respond|answer|reply|speak)\b|\bthat (?:only|always) (?:respond|answer|repl|speak)"
    rf"|(?:^|, )(?:(?:your?|the|all|each|every|at|no|there|it)\b[^,]{{0,70}}|{_ANSWER} )?\b"
    r"(?:must|should|needs? to|ha(?:s|ve) to"
    r"|may not|cannot|can't|(?:are|is) (?:not )?allowed)\b(?! (?:i|we)\b)|\b(?:is|are) "
    r"(?:forbidden|banned|not allowed|required:)"
)
_FRAGMENT = re.compile(
    r"\**(?:no|not|in|at|under|max\w*|min\w*|up to|exactly|about|around|between|less|fewer|all|without|json|valid|plain"
    r"|lower ?case|upper ?case|length|word|words|banned|forbidden|required|character|language|english|one|two"
    r"|three|four|five|\d+)\b"
)
_STATEMENT = re.compile(r"\b(?:is|are|was|were|has|had|i|we|he|she|they)\b")
_ASKS_FOR_LENGTH = re.compile(
    r"^in [\w -]{1,30}(?:words?|sentences?|paragraphs?)[\w ]{0,9}[,:]|^(?:what|why|who)\b.*\bin .*\?"
    # Any verb can give an order: a bare first word, its object, and a limit at the end.
    r"|^(?!(?:\w+day|tonight|once|then|now|later|after|before|when|while|since|for|in|at|with) )"
    r"[a-z]+(?<!ing)(?<!ed)(?<!ly)(?<![^s]s) (?:an?|the|my|our|this|these|me|us)\b"
    rf"(?!.*(?:{_STATEMENT.pattern}|\w\wed (?:an?|the|it|in)\b)).* in "
    r"(?:(?:under|at most|exactly|(?:no more|fewer|less) than) \w+ (?:word|sentence)s?"
    r"|\w+ (?:word|sentence)s? (?:or (?:less|fewer)|max|tops))[.!]?$"
)
CONDITION = re.compile(
    r"(?:^|[,;(] ?|\b(?:and|but) )"
    r"(?:if|unless|when(?:ever)?(?! (?:you )?(?:answer|respond|repl|writ))|otherwise|in case"
    r"|for (?:\w+ ){1,2}(?:questions|requests|queries|answers))\b|\b"
    r"(?:unless|except|only (?:if|when)|if (?:the|you|it|i|they|there|possible|needed|necessary|asked)"
    r"|(?:when|where) (?:possible|appropriate|needed|necessary|asked|the user))\b"
)
_NOT_AN_ORDER = re.compile(
    r"\bbut (?:my|i) |"
    r"\b(?:told (?:me|us)|said|says|keeps? (?:saying|telling)"
    r"|(?:asked|asks|wants|instructed) (?:me|us|for)|requires|insists)\b|\bhow "
    r"(?:to|do i|can i|should i) "
    r"(?:\w+ )?(?:write|use|count|convert|make|keep|remove|avoid|end|start|format|answer|respond)\b(?!.*\bin \w+ "
    r"(?:sentence|bullet|paragraph))|\b(?:tips|advice|whether|why (?:\w+ ){1,3}should)\b.*\b(?:writ|us[ei])"
    r"|\b(?:no need|(?:don't|do not|doesn't|does not) (?:have|need) to|need not|feel free|optional\w*|no longer"
    r"|ignore|forget(?! to))\b"
    r"|\byou (?:can|may) (?!not|only)|^(?:should|must|do|does|is|are) (?:i|we|an?|my|the)\b.*\?"
)
# After such a sentence, an earlier limit was for the first part of the output alone.
ASKS_FOR_ANOTHER_PART = re.compile(
    r"^(?:(?:then|next|after that|afterwards?|also|finally),? (?:explain|give|write|list|provide|describe|suggest|tell)"
    r"|(?:please )?(?:explain|justify) (?:your|why|the reason))\b"
)
# A length may then be meant for each of them.
ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:write|give|provide|create|generate|suggest|list|draft|brainstorm|come up with)(?: me| us)? (?:exactly )?"
    r"(?:[2-9]|\d\d|two|three|four|five|six|ten|some|several|a few) "
    r"(?!(?:\w+ )?(?:word|char|sentence|paragraph|line|bullet|stanza|section|or |to ))(?:[\w-]+ ){0,2}\w+s\b"
)
# In a request for a program or a prompt, orders describe what that is to do.
OTHER_SUBJECT = re.compile(
    r"\b(?:write|create|implement|build|need|give|generate|make|fix|complete|design|draft|improve)\b[^.]{0,40}?\b"
    r"(?:function|program(?= (?:that|to|which|in)\b)|regex|regular expression|query|(?:python|bash|shell) "
    r"(?:script|code)|method|algorithm|formula"
    r"|validator|(?:a|system|this|my) prompt|code (?:that|to|for)|script (?:that|to))\b|^def |^function "
)
ABOUT_THE_ANSWER = re.compile(rf"\byour? (?:\w+ )?{_ANSWER}\b|^(?:please )?(?:answer|respond|reply|explain)\b|in total")

_NEGATED = re.compile(rf"\b{NEGATION}\b(?! (?:forget|fail))[^,;]{{0,60}}\Z")
# What follows is said of someone else, such as a character in a story.
_OF_SOMEONE = re.compile(r"\b(?:why|whether|who|where|in which)\b(?:(?! and )[^,;:(])*\Z")
_EACH = re.compile(rf"\b(?:each|every|per)\b(?! (?:single )?(?:{_ANSWER}|message|letter|word|one of your))")
_WHOLE_SCOPE = (
    r"(?= *(?:$|[.,;:!?)(⟦*]|[-—–] "
    r"|(?:and|but|or|please|at all|anywhere|whatsoever|ever|allowed|either|when|while|to|about|is|are"
    r"|should|must|of any kind|throughout|(?:in|from) "
    rf"(?:it|(?:any of )?(?:your|the|this) (?:\w+ )?(?:{_PIECE}|writing)))\b))"
)
_FORBIDDABLE = {
    (Kind.FORBIDDEN_PUNCTUATION, "comma"): r"commas?",
    (Kind.FORBIDDEN_PUNCTUATION, "full_stop"): r"periods?|full stops?",
    (Kind.FORBIDDEN_PUNCTUATION, "exclamation_mark"): r"exclamation(?: (?:mark|point))?s?",
    (Kind.FORBIDDEN_PUNCTUATION, "question_mark"): r"question marks?",
    (Kind.FORBIDDEN_PUNCTUATION, "semicolon"): r"semi-?colons?",
    (Kind.FORBIDDEN_PUNCTUATION, "colon"): r"colons?",
    (Kind.FORBIDDEN_PUNCTUATION, "dash"): r"(?:e[mn][- ]?)?dash(?:es)?",
    (Kind.FORBIDDEN_PUNCTUATION, "quotation_mark"): r"quotation marks?|double quotes",
    (Kind.FORBIDDEN_PUNCTUATION, "parenthesis"): r"parenthes[ei]s",
    (Kind.FORBIDDEN_PUNCTUATION, "any"): r"punctuation(?: marks?)?",
    (Kind.FORBIDDEN_SCRIPT, "digits"): r"digits|numerals",
    (Kind.FORBIDDEN_SCRIPT, "emoji"): r"emojis?",
    (Kind.FORBIDDEN_SCRIPT, "hiragana"): r"hiragana",
    (Kind.FORBIDDEN_SCRIPT, "katakana"): r"katakana",
    (Kind.FORBIDDEN_SCRIPT, "kanji"): r"kanji",
    (Kind.FORBIDDEN_MARKUP, "bullets"): r"bullet(?:ed)?[- ](?:point|list)s?|bullets",
    (Kind.FORBIDDEN_MARKUP, "lists"): r"lists",
    (Kind.FORBIDDEN_MARKUP, "headings"): r"headings|headers",
    (Kind.FORBIDDEN_MARKUP, "bold"): r"bold(?: text)?",
    (Kind.FORBIDDEN_MARKUP, "code_blocks"): r"(?:markdown )?code (?:block|fence)s?",
    (Kind.FORBIDDEN_MARKUP, "hashtags"): r"hashtags?",
    (Kind.FORBIDDEN_MARKUP, "markdown"): r"markdown(?: formatting| syntax)?",
    (Kind.LETTER_CASE, "lower"): r"capitals|(?:capital|upper[- ]?case) letters?|capitali[sz]ations?",
    (Kind.LETTER_CASE, "upper"): r"lower[- ]?case(?: letters?)?",
}
_THING = rf"(?:{'|'.join(_FORBIDDABLE.values())})"
_THINGS = rf"{_THING}(?:(?:,? (?:or|and|nor)|,|/) ?(?:any |no )?{_THING})*"
_USING = (
    r"(?:us(?:e|ing)|includ\w+|contain\w*|put\w*|add\w*|hav(?:e|ing)|writ\w+|want|be"
    r"|any|a|single|the|of|from|to|allowed|ever|all(?= \w+s\b)|with|in)"
)
_FORBIDS = re.compile(
    rf"\b{NEGATION}(?: {_USING}){{0,5}} ({_THINGS})\b{_WHOLE_SCOPE}"
    rf"|^({_THINGS}) (?:are|is|should|must) (?:not (?:be |allowed|permitted|appear)|forbidden|banned|prohibited)"
)
_CASE = r"(?:(?P<lower>lower[- ]?cased?s?|small letters)|upper[- ]?case|capital letters|capitals|caps)"
_ALL_IN_CASE = re.compile(
    r"\b(?:(?:all|only|entirely|completely|everything)[- ](?:in |letters |english )?"
    rf"|(?:{_PIECE}|respond|write|it|be|written|english,?|use) (?:in )?)"
    rf"{_CASE}(?: letters| characters| text)?(?: only)?\b{_WHOLE_SCOPE}|^(?=\w+ ?\w* only)"
    r"(?:(?P<bare>lower ?case)|upper ?case|caps)"
    r"|\bcapitali[sz]e (?:all|every) (?:of )?(?:your |the )?letters?\b"
)
_SOME_WORDS = re.compile(
    r"(?<!all )(?<!every )\b(?:words?|names?|titles?|headings?|headers?|terms?|phrases?|first|some"
    rf"|keys?)\b[^.,]{{0,30}}\Z|(?<!rewrite ){QUOTED} \w* ?\Z"
)
_WORD_NOUN = r"(?:key ?words?|words?|phrases?|terms?|expressions?)"
_ITEM = rf"(?:{QUOTED}|[a-z][\w'-]*)"
_LIST = rf"{_ITEM}(?:(?:,? (?:and|or|nor) |, ?|(?<=⟧) (?=⟦))(?:the {_WORD_NOUN} )?{_ITEM})*"
_MENTION = (
    r"(?:us(?:e|es|ing)|includ\w+|contain\w*|mention\w*|say\w*|ha(?:s|ve)|incorporat\w+"
    r"|featur\w+|avoid\w*|without|exclud\w+|omit\w*|leave out|with|work in)"
)
_NAMES_WORDS = re.compile(
    rf"\b{_MENTION} (?:(?:the|these|those|following|exact|any|all|both|either|of|specific|two|three) )*"
    rf"(?:(?P<noun>{_WORD_NOUN}|letters?)(?: (?:like|such as)(?= ⟦))?(?: in your \w+(?=:))?:? |(?=⟦))(?P<list>{_LIST})"
    rf"|\bthe (?P<subject>{_WORD_NOUN}|letter) (?P<subjects>{_LIST}) "
    r"(?:should|must|cannot|can't|may|does|do|needs? to|ha(?:s|ve) to)? ?"
    r"(?P<not>not |never )?(?:appear|be (?:used|included|present|in|mentioned)|occur|show)"
)
_GRAMMAR_WORDS = """
    a an the in of to that which with at as is are be from for and or not no do make use keep it your you i should must
    please like such only each more less fewer limit count starting beginning ending containing above below provided
    given listed related longer shorter also then write end start include avoid don't add wrap on by give but
"""
_NOT_A_KEYWORD = frozenset(_GRAMMAR_WORDS.split())
_EDGE = re.compile(
    rf"\b(?:(?P<begin>start|begin|open|prefix|preface)|end|finish|conclude|close|sign off)(?:s|ing)?(?: off)?"
    rf"(?: it| (?:(?:all|each|of|your|the|every|entire|whole) )+{_PIECE})?(?: exactly)? (?:with|by saying|by writing)"
    r"|\b(?:very )?(?:(?P<first>first)|last|final) (?:word|words|sentence|line|phrase)"
    rf"(?: of (?:your|the) (?:\w+ )?{_PIECE})?"
    r" (?:must|should|has to|needs to) (?:be|read)"
)
_PHRASE = re.compile(
    r"(?P<name>(?: (?:the|this|these|exact|exactly|following|words?|phrase|sentence|question|line|text))*)"
    r"(?P<colon>:)?\s*"
    rf"(?P<quoted>{QUOTED}(?:,? or {QUOTED})*)?"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NTH_PARAGRAPH = re.compile(rf"paragraph (\d)\b|\b({'|'.join(_ORDINALS)}|\d(?=st|nd|rd|th))\w* paragraph")
_SUBPART = re.compile(
    r"\b(?:sentences|lines|paragraphs?|sections?|bullets?|items?|words|names?|titles?|steps?|stanzas?|postscript"
    r"|script|p\.s|"
    r"subject|questions|countries|that|which)\b(?! (?:long|or))[^,]{0,25}\Z"
)
_LANGUAGE = rf"(?P<language>{'|'.join(LANGUAGES).lower()})"
_ONLY = r"(?:only|entirely|completely|exclusively|fully|solely|strictly|all)"
_IN_LANGUAGE = re.compile(
    r"(?:\b(?:answer|repl[yi]|respond|speak|communicate|talk)\w*"
    rf"(?: (?:to|me|back|this|it|the|all|my|users?|questions?|with))* (?:{_ONLY} )?in"
    rf"|\b{_ANSWER} (?:\w+ ){{0,5}}?in|\b{_ONLY} (?:in|us(?:e|ing))|\b(?:in|us(?:e|ing)|speak) {_ONLY}"
    r"|^in(?= \w+,? please)|^language:"
    rf"|\b(?:write|compose|draft)(?: (?:it|everything|(?:me )?(?:an?|your|the) (?:\w+ )?{_PIECE}[^,;]{{0,80}}?))? in"
    rf"|\b(?:in|use)(?= (?:the )?\w+(?: language)?(?: only|, no other)))(?: the)? {_LANGUAGE}(?: language)?(?: only)?\b"
    rf"(?! (?:or|and (?:in |then )?(?:{'|'.join(LANGUAGES).lower()}))\b){_WHOLE_SCOPE}"
)
_JSON = re.compile(
    rf"\b(?:respond|reply|answer|output|return|format|wrap|give|provide|{_ANSWER})\b[^.]{{0,70}}?\b"
    r"(?:in|as|with|be|only|using|into|contain|one) (?:(?:a|an|one|single|valid|strict|raw|pure|plain|the) )*json\b"
    r"|^(?:(?:return|output|only|valid|strict|use|just|a) )+json\b|\bjson(?: \w+)? only\b|\bnothing but (?:\w+ )?json"
)
_NOTHING_ELSE = re.compile(
    r"\b(?:only|just|entire|whole|nothing|no (?:other|extra|additional|prose|explanation)|always|must)\b"
)
_SEPARATOR = re.compile(r"(?<![*=-])(\*{3,}|-{3,}|={3,})")
_PARTS = re.compile(r"\b(two|three|four|five|[2-9]) (?:\w+ )?(?!asterisk|star|dash|new|line|symbol|hyphen|equal)\w+s\b")


def is_order(sentence: PromptSentence) -> bool:
    text = sentence.text
    if _NOT_AN_ORDER.search(text):
        return False
    if _FRAGMENT.match(text) and len(text) < 70 and not _STATEMENT.search(text) and not text.endswith("?"):
        return True
    return bool(_IMPERATIVE.search(text) or _ASKS_FOR_LENGTH.search(text))


def _negated(text: str, position: int) -> bool:
    return bool(_NEGATED.search(re.split(r" (?:and|but) ", text[:position])[-1]))


def _forbidden_things(sentence: PromptSentence) -> Iterator[Instruction]:
    for found in _FORBIDS.finditer(sentence.text):
        if _SUBPART.search(sentence.text, 0, found.start()) and re.search("title|subject|name", sentence.text):
            continue
        if is_topic(sentence.text, found.start()) and not re.match("without|no ", found[0]):
            continue
        for thing in re.findall(rf"\b{_THING}\b", found[1] or found[2]):
            kind, name = next(key for key, pattern in _FORBIDDABLE.items() if re.fullmatch(pattern, thing))
            if kind is not Kind.LETTER_CASE or not re.search(r"\b(?:all|in) ", found[0]):
                yield Instruction(kind, (name,))


def _case(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    if re.search(
        rf"\b{NEGATION} (?:capitali[sz]e any(?:thing| letter| word)|(?:a single )?letters? [\w ]*capitali[sz]ed)", text
    ):
        yield Instruction(Kind.LETTER_CASE, ("lower",))
    found = _ALL_IN_CASE.search(text)
    if not found or _negated(text, found.start()) or _OF_SOMEONE.search(text, 0, found.start()):
        return
    if _SOME_WORDS.search(text, 0, found.start()):
        return
    if not re.match(r" (?:to|when|is|are) ", text[found.end() :]):
        yield Instruction(Kind.LETTER_CASE, ("lower" if found["lower"] or found["bare"] else "upper",))


def _words(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    for found in () if _EACH.search(text) else _NAMES_WORDS.finditer(text):
        group, noun = "list" if found["list"] else "subjects", found["noun"] or found["subject"] or ""
        words = sentence.quotations(*found.span(group))
        if not words and re.search(r"\b(?:the|these|following) |:|key", found[0]):
            words = _bare_words(found[group], several=noun.endswith("s") or "," not in found[group])
        if not words or _has_another_role(found):
            continue
        negated = found["not"] or re.search(rf"^{NEGATION}\b|can(?:no|')t ", found[0])
        if negated or (found["list"] and _negated(text, found.start())):
            if noun.startswith("letter"):
                yield from (Instruction(Kind.LETTER_FREQUENCY, (each,), 0, 0) for each in words if len(each) == 1)
            else:
                yield Instruction(Kind.FORBIDDEN_WORDS, words)
        elif noun.startswith("letter") or re.search("like|such as|^use of", found[0]):
            continue
        elif " or " in found[group]:
            yield Instruction(Kind.ALLOWED_ANSWERS, words)
        elif noun or re.match("includ|contain|mention", found[0]):
            yield Instruction(Kind.REQUIRED_WORDS, words)


def _has_another_role(named: re.Match[str]) -> bool:
    """The words are a topic, are counted, mark a place, or replace other words."""
    before, after = named.string[: named.start()], named.string[named.end() :]
    return bool(
        re.match(r"[^,.]{0,30}\b(?:times|once|twice|instead|too (?:much|often))\b(?<!at least once)", after)
        or re.match(r" (?:as|for|to sep\w+|in the (?:title|first|last))\b", after)
        or re.search(r"\b(?:(?:start|begin|end|finish|replac|separat)(?:e|s|ing)?|mark)\b[^,]{0,40}\Z", before)
        or (is_topic(before, len(before)) and not re.match("using|saying|mentioning|including", named[0]))
        or (named[0].startswith("with ") and "keyword" not in named[0])
    )


def _listed_words(sentence: PromptSentence) -> Iterator[Instruction]:
    """A list under a label: "Banned words: ..." or "These words are required: ..."."""
    label = r"(?:(banned|forbidden|prohibited|not allowed|to avoid)|required|mandatory|to include)"
    for pattern in (rf"{label} {_WORD_NOUN}", rf"{_WORD_NOUN} (?:are )?{label}"):
        if found := re.search(rf"\b{pattern}: (?P<list>{_LIST})", sentence.text):
            words = sentence.quotations(*found.span("list")) or _bare_words(found["list"], several=True)
            yield from [Instruction(Kind.FORBIDDEN_WORDS if found[1] else Kind.REQUIRED_WORDS, words)] if words else []


def _bare_words(listed: str, several: bool) -> tuple[str, ...]:
    """A list without quotation marks ends where the sentence goes on."""
    if listed in _NOT_A_KEYWORD and len(listed) == 1:
        return (listed,)
    words = re.split(r",? (?:and|or|nor) |, ?", listed)
    end = next((index for index, word in enumerate(words) if word in _NOT_A_KEYWORD or " " in word), len(words))
    return tuple(words[: end if several else min(end, 1)])


def _allowed_answers(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    if _EACH.search(text) or re.search(rf"\b{NEGATION} (?:\w+ )?(?:answer|say|reply|respond)", text):
        return
    choices = (
        rf"\b(?:answer|reply|respond|say|output)\b[\w ]{{0,25}}:? ({QUOTED}(?:,? (?:or )?{QUOTED})*,? or {QUOTED})"
    )
    if found := re.search(choices, text) or re.search(r"\bone of (?:the following|these)[\w ]{0,25}:? (⟦.*⟧)", text):
        yield Instruction(Kind.ALLOWED_ANSWERS, sentence.quotations(*found.span(1)))
    elif found := re.search(
        r"\b(?:answer|reply|respond)(?: (?:with|only|just|a|simple|either))* (yes|true) or (no|false)\b", text
    ):
        yield Instruction(Kind.ALLOWED_ANSWERS, found.groups())


def _edges(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    for found in _EDGE.finditer(text):
        own_clause = re.split(r" and |, ", text[: found.start()])[-1]
        if _negated(text, found.start()) or _EACH.search(text, 0, found.start()) or _SUBPART.search(own_clause):
            continue
        if phrases := _phrases_after(sentence, found.end()):
            yield Instruction(Kind.BEGINS_WITH if found["begin"] or found["first"] else Kind.ENDS_WITH, phrases)
    nth, begins = _NTH_PARAGRAPH.search(text), re.search(r"\b(?:start|begin)\w*.* with\b", text)
    if nth and begins and not _negated(text, begins.start()) and (phrases := _phrases_after(sentence, begins.end())):
        number = nth[1] or nth[2]
        place = int(number) if number.isdigit() else _ORDINALS.index(number) + 1
        yield Instruction(Kind.PARAGRAPH_BEGINS_WITH, phrases, place)


def _phrases_after(sentence: PromptSentence, position: int) -> tuple[str, ...]:
    """Without quotation marks, the phrase may be one sentence or the whole line, so both are given."""
    found = _PHRASE.match(sentence.text, position)
    if found and found["quoted"]:
        return sentence.quotations(*found.span("quoted"))
    if not found or not (found["colon"] or re.search(r"exact \w+\Z|the word\Z", found["name"])):
        return ()
    line = sentence.source[found.end() :].strip().partition("\n")[0]
    if found["name"].endswith("word"):
        return tuple(word for word in re.findall(r"\w+", line)[:1] if word not in _NOT_A_KEYWORD)
    return tuple(dict.fromkeys(filter(None, (re.split(r"(?<=[.!?]) ", line)[0], line))))


def _layout(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    if re.search(
        rf"\b{NEGATION} (?:\w+ ){{0,2}}(?:wrap|put|enclose|add|include|use|repeat|restate)\b(?! any comma)", text
    ):
        return
    whole = rf"\b(?:(?:your|the) (?:entire |whole |full )?{_PIECE}|everything|it all)\b"
    wraps = r"\b(?:wrap|enclos|surround|put|plac)\w*"
    if re.search(
        rf"(?:{wraps} {whole}(?: \(.*\))?|{whole} \w+ be \w+) (?:in|with|within|inside|by) (?:double quot|quot)"
        rf"|quot\w+(?: marks)? around {whole}",
        text,
    ):
        yield Instruction(Kind.WRAPPED_IN, ('"',))
    if "title" in text and re.search(r"<<|double angu?l\w+ brackets", sentence.written):
        yield Instruction(Kind.TITLE, ("<<>>",))
    if re.search(
        r"\b(?:add|include|with|ha(?:ve|s)|contain|append|put|be) an? (?:\w+ )?(?:post ?script|p\.(?:p\.)?s)\b", text
    ):
        yield Instruction(Kind.POSTSCRIPT, ("P.P.S" if "p.p.s" in sentence.written.lower() else "P.S",))
    if re.search(
        r"\b(?:in|as|use|using|with) (?:a )?(?:bullet(?:ed)?[- ](?:points|list)|bullets|numbered list)\b", text
    ) and not re.search(rf"\b(?:{NEGATION}|of|or|instead|rather|sparingly|like|such as|for|to use)\b", text):
        yield Instruction(Kind.BULLET_COUNT, low=1)


def _plain_text(sentence: PromptSentence) -> Iterator[Instruction]:
    found = re.search(r"\bplain text only\b|\bonly (?:in |use )?plain text\b", sentence.text)
    if found and not is_topic(sentence.text, found.start()):
        yield Instruction(Kind.FORBIDDEN_MARKUP, ("markdown",))


def _parts(sentence: PromptSentence) -> Iterator[Instruction]:
    separator = _SEPARATOR.search(sentence.written)
    if separator and re.search(r"\bseparat|\bdivide", sentence.text):
        number = _PARTS.search(sentence.text)
        low = 2 if not number else int(number[1]) if number[1].isdigit() else NUMBER_WORDS[number[1]]
        exact = number and not re.search(r"least|most|than", sentence.text)
        yield Instruction(Kind.PART_COUNT, (separator[1],), low if exact else 2, low if exact else None)


def _repetition(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    found = re.search(
        r"\b(?:repeat|echo|copy)(?:ing)? "
        r"(?:(?:the|my|this) (?:[\w,]+ ){0,3}?(?:request|question|prompt|sentence|message)\b|⟦)",
        text,
    )
    if found and not _negated(text, found.start()) and re.search(r"first|before|begin|start|then", text):
        yield Instruction(Kind.REPEAT_REQUEST, sentence.quotations(found.end() - 1)[:1] if found[0][-1] == "⟦" else ())


def _language(sentence: PromptSentence) -> Iterator[Instruction]:
    found = _IN_LANGUAGE.search(sentence.text)
    named = set(re.findall(rf"\bin {_LANGUAGE}\b", sentence.text))
    if len(named) > 1 or (found and _OF_SOMEONE.search(sentence.text, 0, found.start("language"))):
        return
    if found and not _negated(sentence.text, found.start()) and not re.search(r"translation|\bthen\b", sentence.text):
        yield Instruction(Kind.ANSWER_LANGUAGE, (found["language"].title(),))


def _json(sentence: PromptSentence) -> Iterator[Instruction]:
    text = sentence.text
    found = _JSON.search(text)
    if not found or re.search(r"\b(?:example|then|explain|or (?:yaml|xml|csv)|json ?lines|arguments|how)\b", text):
        return
    if is_topic(text, found.start()) and not re.fullmatch(r"(?: format| only)*\W*", text[found.end() :]):
        return
    if not _negated(text, found.end()) or "nothing but" in found[0]:
        # A request for data "in JSON" leaves room for a sentence around it.
        alone = _NOTHING_ELSE.search(text) or re.search(rf"\b(?:respond|{_ANSWER})\b", found[0])
        yield Instruction(Kind.JSON_ONLY, () if alone else ("within_text",))


READERS = (
    counts,
    frequencies,
    _forbidden_things,
    _plain_text,
    _case,
    _words,
    _listed_words,
    _allowed_answers,
    _edges,
    _layout,
    _parts,
    _repetition,
    _language,
    _json,
)
