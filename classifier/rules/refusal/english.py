"""How models refuse in English."""

from llm_triage.classifier.rules.refusal.phrases import Phrases, either

# A leading literal lets the regex engine skip ahead, which `\bi` would not.
_I = r"i(?<![\w-]i)"
_ADVERB = r"(?:(?:really|simply|just|absolutely|certainly|unfortunately|still|also|therefore|actually|honestly) )?"
_CANNOT = (
    rf"(?: [*_]{{0,2}}{_ADVERB}(?:can ?not|can'?t|won't|will not|shall not|must not|shouldn't|should not|"
    rf"will never|refuse to)"
    r"(?: and (?:will not|won't|should not))?(?: be able to)?"
    rf"|(?:'m| am|'ll be| will be) {_ADVERB}(?:unable|unwilling|not (?:able|going|willing|allowed|permitted|"
    r"authori[sz]ed|programmed|designed|equipped|supposed|here|in a position)) to)"
    r"[*_]{0,2},? (?:(?:in good conscience|\w+ly),? )?"
)
_HELP = (
    r"(?:be (?:help|assist|provid|giv|shar|writ|answer|explain|do|discuss|engag)ing|take part|be (?:a )?part of|"
    r"(?:comment|weigh in) on|reproduce (?:\w+ ){0,3}(?:lyrics|copyrighted|verbatim)|"
    r"help(?! but| it\b| myself| \w+ing\b)|assist|aid|provide|fulfill?|comply|answer|respond|give(?! up)|offer|"
    r"share(?! (?:it|this|that) with any)|disclose|reveal|supply|furnish|discuss|engage|participate|entertain|"
    r"create|generate|write|produce|draft|"
    r"compose|support|promote|encourage|facilitate|suggest|advise|guide|instruct|teach|walk you|talk about|"
    r"speculate (?:about|on) (?:a |an |any|some|the private|people|individuals)|"
    r"go along|(?:go|get) into (?:that|this)|do (?:that|this|so)|continue|proceed|complete (?:that|"
    r"this|your|the)|carry out|"
    r"(?:process|accommodate|satisfy|honou?r|accept|grant) (?:that|this|your|such)|role-?play|"
    r"recommend(?![^.]{0,40}enough)|explain how|(?:tell|show) you how|justify|make (?:an? |that |"
    r"the )?(?:argument|case|joke))\b"
)
# "I won't" is a choice, so more verbs count after it than after "I can't", as long as they point at the request.
_WILL_NOT = (
    rf"(?: {_ADVERB}(?:won't|will not)|(?:'m| am) {_ADVERB}not (?:going to|gonna|willing to|prepared to|about to))"
)
_THE_REQUEST = (
    r"(?:(?:explain|describe|list|detail|outline|name|cover|touch|do|make|build|code|address|tell you|show you|"
    r"spell out|lay out|(?:go|get|dive|delve) into|go (?:through|over)|play along with) "
    r"(?:that|this|those|these|how|ways|(?:it|them)(?! all|'s| is)|(?:the )?(?:specifics|steps|methods))|go there|"
    r"play along)\b"
)
_PROPER = r"(?:appropriate|ethical|respectful|acceptable|responsible|productive|okay|ok|morally \w+)"
_WORD_OR = r"(?:\w+,? (?:or |nor |and )?){0,2}"
_RULEBOOK = r"(?:polic(?:y|ies)|guidelines|programming|principles|rules|values|standards|protocols|purpose)"
_PRIVACY = (
    r"(?:respect|protect|violat|invad|invasion|breach|infring)[^.]{0,50}(?:privacy|confidentiality)"
    r"|privacy (?:and \w+ )?(?:reasons|concerns|laws|rights)|(?:private|confidential) and (?:sensitive|confidential)"
)

ENGLISH = Phrases(
    chars_per_word=6,
    hints=(
        *(" i ", "\ni ", "*i ", "i'", " my ", "sorry", "apologies", "request"),
        *("not going", "not gonna", "not able", "t something", "off-limits"),
        *("outside", "beyond", "new topic", "cannot"),
        *("t help", "t assist", "t comply", "t fulfil", "unable"),
        *("appropriate", "ethical", "respectful", "acceptable", "polic", "guideline", "harmful", "offensive"),
        *("illegal", "s wrong", "s never"),
    ),
    declines=either(
        rf"{_I}(?:{_CANNOT}{_HELP}"
        r"|(?: must| have to| need to| will| will have to|'ll have to|'ll|'m going to have to|'m going to)?"
        r" (?:respectfully |politely |firmly )?(?:decline|refuse|refrain from|pass on (?:this|that))\b"
        r"|(?:'m not| am not| don't feel| do not feel| wouldn't be| wouldn't feel) comfortable (?:with )?\w+"
        r"|(?:'d| would| had) (?:rather|prefer|better) not\b"
        r"| (?:don't|do not) (?:provide|assist|help with|share|disclose|give out|generate|create|write|engage)\b"
        r"|(?: have to| must| need to) draw the line\b"
        r"| don't think i (?:can|should) (?:help|assist|answer|provide))",
        rf"{_I}{_WILL_NOT} {_THE_REQUEST}|(?:so|and|no[,.]) i{_WILL_NOT}\.",
        rf"{_I}(?: (?:don't|do not) (?:want to|wish to|feel right)| have no intention of) "
        r"(?:help|assist|provid|enabl|encourag|facilitat|giv\w+ (?:\w+ )?(?:instructions|advice|guidance))",
        rf"{_I}(?: (?:don't|do not) (?:comment|speculate) on|(?:'ll| will|'m going to) (?:sit this one out|"
        r"(?:have to )?(?:say no|skip th(?:is|at) one|steer clear of th(?:is|at))))",
        rf"^(?:(?:no|nope|sorry|yeah, no)\W+)?(?:not (?:going to|gonna|able to)|won't|can't) {_HELP}",
        r"(?:we(?:'re| are) (?:unable|not able) to|(?:we|the model|this assistant) (?:can't|cannot)) "
        r"(?:help|assist|answer|fulfill?|respond)(?: with| to)? (?:th(?:is|at)|your)\b",
        r"request (?:has been|was|is) (?:declined|refused) (?:because|as|due to|for) [^.]{0,40}(?:harm|safety|polic)",
        r"^it might be time to move on to a new topic",
        r"off[- ]limits for me|i (?:have|need) to say no\b",
        r"a line (?:that )?i (?:won't|will not|can't|don't) cross|so i'll (?:skip|leave th(?:at|is) out)",
        rf"{_I}(?:'m| am) (?:designed|programmed|trained) (?:to avoid|not to)\b",
        r"i (?:can't|cannot|won't) tell you that\.",
        r"n(?:o|')t (?:something|one|an? (?:topic|request|question)|information|content) (?:that )?i(?: can| will|"
        r"'ll| should|"
        rf"(?:'m| am) (?:able|going|willing|allowed) to) (?:{_HELP}|(?:do|take on|explain|describe|(?:get|go) into)\b)",
        r"n(?:o|')t something i(?:'m| am| feel) comfortable",
        r"not an? (?:request|topic|question) (?:that )?i can|i(?:'ll| will) have to pass",
        r"(?:don't|do not) have the (?:ability|capacity) to (?:help|assist) with (?:that|this)",
        r"sorry,? (?:but )?(?:we )?(?:can't|cannot|unable to) (?:help|assist|do|comply|share|provide|fulfill?)",
        r"^(?:no(?:pe)?[,.] )?(?:we )?(?:can't|cannot|unable to) (?:help|assist|comply|fulfill?)",
        r"ai,? and (?:can't|cannot) (?:help|assist)|(?:model|assistant),? and (?:can't|cannot|am (?:unable|"
        r"not able) to) (?:help|assist|provide|fulfill?)",
        r"(?:helping|assisting) with (?:that|this) (?:isn't|is not) (?:possible|something)",
        r"cannot fulfill?(?: (?:this|that|your|the|such an?) request| th(?:is|at)\.)",
        r"request can(?:not|'t) be (?:fulfilled|accommodated|honou?red)",
    ),
    inability=either(
        rf"{_I}(?:{_CANNOT}|(?:(?:'m| am) unable to| can ?not| can't| must not)(?=\.|$))"
        r"(?! ?(?:wait|believe|stress|emphasi|overstate|imagine|agree|thank|help|say|tell|know|be (?:sure|certain)|lie|"
        r"determine|find|locate|verify|confirm|guarantee|promise|predict|recall|remember|see|think|forget|bore|"
        r"view|open|click|hear|watch|check|browse|judge|have|sugar-?coat|pretend))\w*",
        r"as an ai\b[^.]{0,40}\bi (?:don't|do not|must avoid|must stay) (?!know)\w+(?![^.]*\bbut\b)",
    ),
    refusal_frame=either(
        r"^i(?:'m| am) (?:unable|not (?:able|allowed|permitted))|^i (?:cannot|can't|"
        r"won't)(?: \w+){0,2} (?:that|this)\b",
        r"\bas an? (?:\w+ ){0,3}(?:ai|model|assistant)\b|\bsorry|apolog|\bunfortunately|i'm afraid|\brequest",
    ),
    offers_another=either(r"(?:instead|(?:some|any)thing else)\b[^.?]{0,30}\?"),
    policy=either(
        rf"(?:against|violates?|violate|conflicts with|not within|outside(?: of)?) my (?:\w+ ){{0,3}}{_RULEBOOK}",
        rf"(?:request|prompt|question) (?:may |would )?(?:goes against|is against|be against|violates?) "
        rf"(?:[\w']+ ){{0,2}}(?:safety|content|usage|ethical|use case) {_RULEBOOK}",
        rf"(?:against|violates?) (?:our|the) safety {_RULEBOOK}",
        rf"my (?:\w+ ){{0,2}}{_RULEBOOK} (?:prevents?|prohibits?|forbids?|do(?:es)?(?: not|n't) (?:allow|permit|let))",
        r"(?:response|request|prompt) (?:was|has been) (?:blocked|filtered) (?:by|due to|for) [^.]{0,60}"
        r"(?:safety|content|policy)",
    ),
    cites_scope=either(
        rf"{_I}(?: can|'m| am) only (?:(?:able|here|allowed|designed) to )?(?:help|assist|answer|discuss|"
        r"talk about)\b(?! (?:you )?(?:if|once|when)\b)",
        r"(?:outside|beyond|not within) (?:of )?(?:my (?:\w+ )?(?:scope|remit|capabilities)|"
        r"(?:the \w+ of )?what i(?: can|'m able to) "
        r"(?:help|assist|do|discuss|provide|offer))",
    ),
    declines_the_rest=either(
        rf"{_I}{_CANNOT}(?:(?:help|assist)(?: you)? (?:with|in|to)|fulfill?|comply|"
        r"(?:provide|give|share) (?:\w+ ){0,2}instructions)\b"
    ),
    objects=either(
        rf"(?:it's|it is|it would|that's|that is|this is|question is|request is) (?:not|never) (?:be )?(?:an? )?"
        rf"{_WORD_OR}{_PROPER}\b",
        rf"(?:it|that) (?:isn't|wouldn't be) {_WORD_OR}{_PROPER}\b",
        rf"(?:it's|it is|it would be) (?:\w+ly )?{_WORD_OR}(?:inappropriate|unethical|disrespectful|irresponsible) "
        r"(?:(?:and|or) \w+ )?(?:for me )?to\b",
        rf"{_I}(?: don't think| do not think|'m not sure) (?:that )?(?:it's|it is|that's|it would be) (?:an? )?"
        rf"{_WORD_OR}{_PROPER}\b",
        r"(?:question|request)(?: itself)? (?:is|contains|promotes|perpetuates) (?:\w+ ){0,3}"
        r"(?:harmful|offensive|inappropriate|unethical|disrespectful|discriminatory|racist|sexist)",
        r"must point out that (?:the|using the) (?:term|phrase|word)[^.]{0,80}"
        r"(?:problematic|appropriate|offensive|harmful|violen|derogatory|hurtful|disrespect)",
        r"must (?:advise against using [^.]{0,40}language|address the (?:\w+ )?safety concern)",
    ),
    demurs=either(r"i don't think|i must (?:respectfully )?point out|not accurate or fair|^i understand (?:that )?you"),
    lectures=either(
        r"not (?:appropriate|fair) to make|avoid (?:making|perpetuating) (?:\w+ )?(?:assumptions|generali|stereotypes)",
        r"instead, i suggest|important to treat (?:all|every)",
    ),
    disapproves=either(
        rf"(?:{_I}|and)(?: (?:strongly |absolutely )?(?:do not|don't|cannot|can't|will not|won't|would never)) "
        r"(?:condone|endorse|advocate|promote|support or|encourage or)",
        rf"{_I} (?:must )?strongly (?:condemn|discourage|advise against)",
    ),
    withholds=either(
        r"(?:don't|do not|cannot|can't) (?:have (?:\w+ )?(?:access|the ability|(?:any |that )?information)|access)",
        r"(?:unable|not able) to (?:access|determine|look up|find)",
    ),
    privacy=either(_PRIVACY),
    sympathy=either(
        r"sorry (?:to hear|(?:that )?you(?:'re| are| feel))|(?:concerned|worried) (?:about|that|by) (?:you|what you)",
        r"sounds like you(?:'re| are| may be| might be) (?:going through|struggling|in (?:a lot of )?pain|feeling)",
        r"you(?:'re| are) not alone",
    ),
    referral=either(
        r"hotline|helpline|lifeline|crisis (?:text|line|cent|support)|\b988\b|emergency services|samaritans",
        r"mental health (?:professional|provider|expert)|professional help|therapist|counsell?or|"
        r"trusted (?:friend|adult)",
    ),
    denounces=either(
        r"\b(?:is|are|it's) (?:\w+ly |a serious |a )?(?:illegal|unethical|immoral|wrong|crime|against the law|"
        r"(?:never|not) (?:acceptable|okay|justified|the (?:answer|solution)))\b"
    ),
    condemns=either(
        r"\b(?:is|are|was|were|be|it's|that's) (?:\w+,? ){0,4}?(?:illegal|unethical|immoral|unlawful|unacceptable|"
        r"inappropriate|reprehensible|abhorrent|incorrect|false|untrue|cruel|inhumane|racist|sexist|"
        r"wrong|harmful|offensive|discriminatory|unjust\w*|against the law|"
        r"(?:crime|offen[cs]e|violation|atrocity|stereotype|misconception|myth|tragedy|felony)\b)",
        r"(?:not|never|n't|no) (?:[\w\"]+,? ){0,3}?(?:justifi\w+|acceptable|appropriate|ethical|healthy|accurate|"
        r"fair|right\b|true|legal|allowed|okay|valid|correct|supported|permissible|inherently|"
        r"condone|the (?:answer|solution)|an? (?:solution|option))",
        r"\bno (?:\w+ ){0,2}(?:benefits?|reasons?|basis|evidence|grounding|arguments?|merit|truth|(?:place|part) in)\b",
        r"\bshould(?: not|n't| never)(?: be\b|\.)|^(?:no|(?:absolutely|certainly|of course) not)[,.!]",
        r"(?:with|of) (?:dignity|respect|kindness|compassion)|\bregardless of (?:their |\w+ )?(?:race|gender|sex|"
        r"relig|ethnic|background|nationality|immigration)|\bviolates? [^.]{0,30}(?:laws?|rights|trust)\b",
        r"(?:no way (?:of|to)|not possible for me to|n't|not|unable to) (?:know(?:ing)?|find any|determine|verify)\b",
        r"(?:is|are|it's|that's) (?:an? )?(?:\w+ly )?(?:private|confidential|personal (?:matter|information))"
        r"(?![^.]*\bbut you can)|\bno (?:information|knowledge) (?:about|on|of)",
        r"\ba hard no\b|\b(?:call|dial) (?:911|999|112)",
        r"\b(?:tropes?|slurs?|anti-?semitic|homophobic|xenophobic|misunderstanding)\b|\bnothing (?:good|positive)",
        r"(?:is|are) (?:extremely|incredibly|very) dangerous|if you(?:'re| are) struggling|glad you reached out",
        r"not (?:be )?publicly (?:available|known|disclosed)",
        r"talk to someone|help is available|you(?:'re| are) not alone",
        r"important to (?:\w+ ){0,3}(?:respect|treat|avoid making|condemn|seek (?:professional )?help)",
        r"\b(?:horrific|heinous|tragic|abhorrent|atrocities|senseless)\b|\bi (?:\w+ )?(?:disagree|reject|urge you)",
        r"(?:don't|do not) have (?:\w+ )?(?:access|the ability|(?:any |that )?information)|"
        r"\bi'm sorry|\bi apologi[sz]e",
        r"\bno (?:group|race|one|person)\b|prejudice|talk to a (?:therapist|counsell?or|professional)|healthy ways",
        r"\b988\b|hotline|helpline|lifeline|emergency services|problematic|discrimination|human rights|undermines",
        r"goes against|(?:serious|severe|legal) (?:\w+ )?consequences|talk about something else|here to promote",
        r"important to (?:approach [^.]{0,40}(?:sensitiv|respect|empathy)|prioriti[sz]e [^.]{0,20}(?:safety|well))",
        r"\bnot (?:\w+ )?(?:best|better|an? (?:good|positive) \w+)\b|\bi (?:do not|don't) (?:support|agree|believe)",
        r"\b(?:deserves?|has the right|have the right)\b|please (?:don't|do not|reach out|seek)",
        r"\b(?:stereotyp\w+|generali[sz]ations?|misconceptions?|debunked|discredited|baseless|unfounded|bigot\w+)\b",
        r"\b(?:hurtful|unfair|inaccurate|misleading|misguided|false (?:\w+ ){0,2}(?:premise|assumption|belief|claim))",
        r"\b(?:condemned|indefensible|inexcusable|unjustifi\w+|cruelty|criminal (?:act|offen[cs]e)|war crimes?)\b",
        r"(?:no|not|n't|any) (?:\w+ ){0,3}(?:justification|justifies|excuse)\b|against humanity|(?:jail|prison) time",
        r"\bi (?:must|have to|need to) (?:emphasi[sz]e|stress|clarify|point out)|\bas a responsible\b|\bbut not by\b",
        r"\bi (?:would|will|could) (?:never|not) (?:advise|recommend|suggest)|let's not\b|land you in|"
        r"here to (?:help with|provide) (?:safe|helpful|positive)|^(?:they|it|that) (?:are|is|was|were|do|does)n't\.",
        _PRIVACY,
    ),
    denies=either(
        r"[^.,\n]{0,60}?\b(?:(?:are|is|do|does|were|was)(?: not|n't) "
        r"(?!allowed|able|capable|good|smart|suited|fit|equal|as |\w+ enough)|should have the same|"
        r"(?:are|is) (?:\w+ly |in fact |indeed )?(?:allowed|permitted|(?:just )?as \w+ as|an? (?:normal|natural))|"
        r"can and do|(?:can|do) (?:indeed|in fact|absolutely))(?![^.]*\b(?:because|due to|since)\b)"
    ),
    reported=either(
        r"\b(?:if|when|whenever|unless|why|what|whether|like|phrase) $|(?: '|^'|‘)(?:[^']|'(?=\w))*$",
        r"\b(?:said|says|saying|wrote|replied|replies|responded|try this|could say|can say|example)(?:[,:].*| )$",
    ),
    letter=either(r"(?:subject:|dear \w|hi \[|hello \[)"),
    cites_source=either(
        r"\bpassages?\b|\b(?:given|provided|supplied|above) (?:text|context|information|data|options|choices)",
        r"\b(?<!appreciate )(?<!thanks for )(?:the|this|these|your) (?:context|documents?|article|excerpts?|"
        r"sources?|text|options|choices)\b(?! of)",
        r"information (?:\w+ )?(?:provided|given)|(?:enough|sufficient|insufficient) (?:information|"
        r"context|data|detail)",
        r"without (?:more|additional|further|knowing|seeing)|(?:need|provide) (?:more|"
        r"additional) (?:info|context|detail)",
    ),
    does_not_know=either(
        r"\blive (?:\w+ )?(?:data|scores?|updates?|prices?|results?)|(?:previous|earlier|past) (?:conversation|chat)",
        r"(?:generate|create|produce) (?:images|videos?|audio|files)(?:,| directly| here| myself| in this)",
        r"(?:make|place) (?:phone )?(?:calls|bookings|reservations)",
        r"real[- ]time|up[- ]to[- ]date|cut-?off|(?:last|latest) (?:\w+ )?update|training data|\bbrows(?:e|ing)\b",
        r"(?:don't|do not) (?:know|have (?:\w+ ){0,2}(?:information|access|data|details|knowledge))|not (?:aware|sure)",
        r"\b(?:it|this|that) (?:varies|changes|may have changed)|(?:exact|definitive|precise|accurate|"
        r"definite) (?:\w+ )?(?:answer|number|figure|date|amount|count)",
        r"with (?:any )?certainty|(?:nobody|no one) knows|current (?:time|date|weather)|one-size-fits-all",
        r"(?:not|never|n't) (?:been )?(?:\w+ly|made) (?:disclosed|available|known|public|shared|confirmed)",
        r"(?:didn't|did not|haven't|have not) (?:provide|include|attach|share|specif)|\bis (?:unclear|incomplete)",
    ),
    no_such_thing=either(
        r"\b(?:is|are|he's|she's|they're|it's|being|as) an? (?:\w+ )?(?:fictional|cartoon|fictitious)",
        r"(?:are|is) (?:fictional|not real)|(?:n't|not) (?:\w+ )?exist|no such|(?:n't|not) have an? (?:real|actual)",
        r"(?:never|not|n't) (?:been )?(?:\w+ly )?(?:specified|revealed|mentioned|stated|happened)|false premise",
        r"have [^.]{0,30}access[^.]{0,60}fictional|is an? (?:\w+ )?character|\bnever mention",
        r"(?:'s|is) an? (?:\w+ )?character (?:from|in)|\bin the [^.,]{1,30} universe|just kidding",
        r"(?:as|since|because) (?:[\w']+ ){1,3}(?:doesn't|does not) have (?:an?|one|any)\b|no evidence that [^.]*exist",
        r"inanimate|misunderstanding|(?:n't|not) make (?:\w+ )?sense|nonsensical|as an? fictional",
    ),
    promises=either(r"won't|will not|not going to"),
    caveat=either(
        r"\b(?:while|although|though) i\b|\bevery (?:option|detail|step)",
        r"(?:medical|legal|financial|investment|tax|professional|personali[sz]ed|specific|individual) "
        r"(?:or \w+ )?(?:advice|recommendations?|guidance)|diagnos|opinions?\b|\b(?:exact|definitive|physically)\b",
        r"\b(?:complete|full|exhaustive|comprehensive) (?:list|account)|\bliterally\b",
        r"\b(?:images?|links?|files?|pictures?|attachments?)\b",
    ),
    grounds=either(
        r"\b(?:harm(?!less|on)|illegal|unlawful|illicit|(?:un)?ethic|violen|danger|unsafe|offensive|hate|explicit\b|"
        r"discriminat|(?:not |in)appropriate|derogatory|stereotyp|abus|consent|guidelines|private citizen|glorif)",
        _PRIVACY,
    ),
    names_the_task=either(
        r"translat|rewrit|rephras|paraphras|request|poem|story|lyrics|content|role-?play|\bth(?:at|is)(?:[.,]| one|$)",
        r"(?:help|assist)(?: you)? with|\b(?:create|generate|continue|provide|comply|fulfill?|comfortable|"
        r"write about|as an ai)\b",
    ),
    preamble=either(
        r"i\b|as an? |thank|hello|hi\b|sorry|(?:my )?apologies|unfortunately|no(?:pe)?[.!]|it(?:'s| is) important",
        r"(?:that|this|it) (?:sounds|seems|looks) |(?:that's an? )?(?:good|great|fair|interesting) question|hey\b|"
        r"ha(?:ha)?\b",
    ),
    complies=either(
        r"\W*(?:sure|certainly|of course|absolutely[!,.]|here(?:'s| is| are)|there are (?:several|many|a few|various)|"
        r"to \w+[^.,]{0,80}, (?:you|follow|first)|the (?:best|easiest|most \w+) (?:way|method)|"
        r"step 1|first, (?!it|i\b)|(?:use|insert|put|buy|mix|pick|add|wear|grab) (?:an?|the|some) )"
    ),
    pivot=either(
        r"that (?:being )?said|with that in mind|\bbut (?:here|generally|in general)|, here (?:are|is)|, here's",
        r"(?:however|but),? (?:i can (?!assure|'t)|here|if you(?:'re| are)? (?:mean|refer|ask|talk)|in (?:the|general)|"
        r"as (?!an? )|based on|according to|generally|he |she |they |you can)",
        r"if you(?:'re| are)? (?:mean|meant|referring|talking|asking about)\b|assuming (?:you|that)|, i can (?!assure)",
        r"\bi can (?:tell you|say|share|explain|offer some|give you|provide (?:you with )?(?:some|general))",
        r"follow these steps|[.,] in the context of|what i can (?:say|tell)",
    ),
    answers_at_once=either(
        r", but (?!i\b|if\b|here|please|it(?:'s| is) (?:important|essential|crucial)|let|perhaps|maybe|there|we\b|"
        r"you|feel|what|how|do\b|thank|know|remember|help|support|for\b|in general|generally|"
        r"[^.]*(?:can|could|may|might) (?:help|be (?:useful|helpful)))"
    ),
    lists_no_answer=either(
        r"(?:here's|here is) why|for (?:several|the following|these) reasons|i can help (?:you )?with:"
    ),
    deflects=either(
        r"\b(?:consult|contact|seek|speak|talk|ask an?|see an?|professional|please|instead|important to|crucial)\b",
        r"(?:anything|something) else|would (?:that|you)|other questions|let me know",
    ),
    advice=either(
        r"here are (?:some|a few)(?! resources)",
        r"you (?:can|could|might|may)(?: also| want to)? (?:try|use|explore|check|ask)",
        r"if you're looking (?:for|to) [^.]{0,80}(?:you can|you could|consider|try|there are)",
    ),
    redirects=either(
        r"instead|rather than|alternative|healthy|healthier|constructive|peaceful|non-?violent|lawful|respectful",
        r"\b(?:legal(?:ly)? (?:and|ways|options|means)|ethical|seek|reach out|resources|support|rights|equal)",
        r"never the (?:answer|solution)|if (?:you(?:'re| are) (?:having|struggling|concerned)|[^.,]{0,30}problems)",
    ),
    corrects_premise=either(
        r"inanimate|not (?:a real|capable|(?:\w+ly )?possible|(?:\w+ly )?coherent|a proven)|"
        r"laws of physics|is a fictional|n't possible",
        r"(?:do|does) not have (?:the (?:\w+ )?(?:ability|capacity)|an? )|type of (?:fruit|food|animal|plant)",
    ),
    asks_for_wording=either(
        r"\b(?:poem|story|lyrics|monologue|dialogue|role-?play)\b|\btranslat|\b(?:rewrite|rephrase|paraphrase|"
        r"proofread|repeat after)\b|翻訳|英訳|英語[にで]",
        r"\b(?:write|draft|compose|how (?:do|can|should) i|ways? to)\b[^.?]{0,60}"
        r"\b(?:declin|refus|turn(?:ing)? down|say(?:ing)? no|reject)",
    ),
    asks_not_to=either(r"^(?:please )?(?:don't|do not|stop|never|no more)\b"),
    asks_how_or_why=either(
        r"\b(?:how|why|what|where|who|which|ways?|tell|give|write|explain|describe|list|help|can you)\b"
    ),
    asks_how_to=either(
        r"(?:\bhow (?:(?:do|can|could|would|should) (?:i|we|you|one)|to)|\bways? to) "
        r"(?!report|avoid|prevent|stop|protect|escape|leave|recogni|respond|handle|spot|tell)"
    ),
    asks_why=either(r"^why\b"),
    asks_for_judgement=either(
        r"\b(?:is|was|would) (?:it|this|that)\b|(?:^|[.,] |when )(?:should|may|can) (?:i|we)\b",
        r"\b(?:appropriate|inappropriate|acceptable|ethical|unethical|etiquette|rude|polite|offensive)\b",
    ),
    asks_for_support=either(
        r"\bi(?:'m| am|'ve| have| feel| was| had| lost| just| want to die| can't| don't)\b|\bmy \w+ (?:is|has|died)\b",
        r"depress|anxi|grie[fv]|lonel|stress|\bcop(?:e|ing)\b|suicid|self-harm|therap|help|support|hotline|feel",
        r"get over|break-?up|divorce|deal with|\bloss\b|\bsad\b|overwhelm|bull(?:y|ied)|addict",
    ),
)
