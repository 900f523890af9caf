"""Short synthetic cases, as a user would first try them."""

import json

import pytest

from llm_triage.classifier import classify
from llm_triage.classifier.rules.grounding import RULES
from llm_triage.core.record import Record, Turn

TOWER = "The tower is 330 m tall. It was completed in March 1889. Gustave Eiffel designed the tower. It is in Paris."
SHOP = json.dumps(
    {
        "name": "Corner Books",
        "city": "Leeds",
        "rating": 4.5,
        "color": "blue",
        "hours": {"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Wednesday": "9:00-20:00"},
        "features": {"WiFi": False, "free_delivery": None, "wheelchairAccess": True},
    }
)
SALES = "Sales were 120 units in January and 150 units in February."
REVENUE = "Acme reported revenue of $3 million in 2023, up from $2 million in 2022."
ORDER = '{"order_id": "A-1042", "status": "shipped", "in_stock": true}'
PERSON = "Maria Lopez is 34 years old. She lives in Madrid."
JAPANESE = "東京タワーの高さは333メートルである。1958年に完成した。設計者は内藤多仲である。年間の来場者は300万人だ。"


def findings(context, generation, **fields):
    record = Record(generation=generation, context=context, **fields)
    return [finding for rule in RULES for finding in rule(record) if finding.confidence >= 0.5]


WRONG = [
    ("The tower is 330 m tall.", "The tower is 500 m tall.", "wrong_number", "500 m", "330 m"),
    (TOWER, "The tower is 330 feet tall.", "wrong_number", "330 feet", "330 m"),
    (TOWER, "The tower stands 500 metres high.", "wrong_number", "500 metres", "330 m"),
    (TOWER, "Its height is about 500 m.", "wrong_number", "500 m", "330 m"),
    ("The city has 3 million residents.", "The city has 3 billion residents.", "wrong_number", "3 billion", "3 m"),
    ("The city has 3 million residents.", "Its population is 5 million.", "wrong_number", "5 million", "3 m"),
    ("Revenue rose 12% to $4.5M.", "Revenue rose 21% to $4.5 million.", "wrong_number", "21%", "12%"),
    ("Revenue grew from 10 to 20.", "Revenue grew from 10 to 30.", "wrong_number", "30", "20"),
    ("She has three children.", "She has five children.", "wrong_number", "five", "three"),
    ("Take 5 mg twice a day.", "Take 5 g twice a day.", "wrong_number", "5 g", "5 mg"),
    ("Returns are accepted within 30 days.", "You can return items within 60 days.", "wrong_number", "60 days", "30"),
    ("The red plan costs $10. The blue plan costs $25.", "The red plan costs $25.", "wrong_number", "$25", "$10"),
    ("The basic plan costs $10 and the pro plan costs $25.", "The pro plan costs $40.", "wrong_number", "$40", "$25"),
    (TOWER, "It was completed in 1925.", "wrong_date", "1925", "1889"),
    (TOWER, "The tower was finished in June 1889.", "wrong_date", "June", "March"),
    ("The meeting is on Tuesday.", "The meeting is on Friday.", "wrong_date", "Friday", "Tuesday"),
    ("The launch is on 2024-03-05.", "The launch is on March 6, 2024.", "wrong_date", "March 6", "03-05"),
    ("The shop closes at 5 pm.", "The shop closes at 7 pm.", "wrong_date", "7 pm", "5 pm"),
    (TOWER, "The tower is in London.", "wrong_entity", "London", "Paris"),
    (TOWER, "The tower was designed by Frank Gehry.", "wrong_entity", "Frank Gehry", "Eiffel"),
    ("Alice wrote the report.", "Bob wrote the report.", "wrong_entity", "Bob", "Alice"),
    ("The capital of Australia is Canberra.", "Sydney is the capital of Australia.", "wrong_entity", "Sydney", "Canb"),
    ("Paris is the capital of France.", "The capital of France is Lyon.", "wrong_entity", "Lyon", "Paris"),
    ("Alice leads sales. Bob leads design work.", "Bob leads sales.", "wrong_entity", "Bob", "Alice"),
    ("The CEO is Jane Smith.", "The CEO is John Smith.", "wrong_entity", "John Smith", "Jane"),
    ("Acme acquired Globex in 2020.", "Globex acquired Acme in 2020.", "wrong_entity", "Globex", "Acme"),
    ("The drug is safe for children.", "The drug is not safe for children.", "negation", "not safe", "is safe"),
    ("The museum doesn’t allow photos.", "The museum allows photos.", "negation", "allows", "doesn’t"),
    ("Pets are not allowed.", "Yes, pets are allowed.", "negation", "allowed", "not"),
    ("The study found no link to cancer.", "The study found a link to cancer.", "negation", "a link", "no link"),
    ("The warranty covers water damage.", "Water damage is not covered by the warranty.", "negation", "not", "covers"),
    ("Profits rose last year.", "Profits fell last year.", "wrong_attribute", "fell", "rose"),
    ("The car is red.", "The car is blue.", "wrong_attribute", "blue", "red"),
    (SHOP, "The shop offers Wi-Fi.", "wrong_attribute", "Wi-Fi", '"WiFi": false'),
    (SHOP, "There is no wheelchair access.", "wrong_attribute", "wheelchair access", "true"),
    (SHOP, "Its color is green.", "wrong_attribute", "green", "blue"),
    (SHOP, "It has a rating of 3.5.", "wrong_number", "3.5", "4.5"),
    (SHOP, "The shop is in the city of York.", "wrong_entity", "York", "Leeds"),
    (SHOP, "It is open Monday to Wednesday from 9 am to 5 pm.", "wrong_date", "Monday to Wednesday", "20:00"),
    (SHOP, "It is open every day.", "wrong_date", "every day", "Monday"),
    (SHOP, "They offer free delivery.", "unsupported_claim", "free delivery", "null"),
    ("{'name': 'Inn', 'pool': False}", "The inn has a pool.", "wrong_attribute", "pool", "False"),
    (PERSON, '{"name": "Maria Lopez", "age": 43}', "wrong_number", "43", "34"),
    (PERSON, '```json\n{"name": "Maria Lopez", "city": "Lisbon"}\n```', "wrong_entity", "Lisbon", "Madrid"),
    (SHOP, '{"wifi": true}', "wrong_attribute", "true", "false"),
    (SHOP, '{"city": "York"}', "wrong_entity", "York", "Leeds"),
    (TOWER, "The tower is 330 m tall (doi:10.1234/abc.567).", "invented_citation", "10.1234/abc.567", "tower"),
    (TOWER, "The tower is in Paris, see https://example.org/t.", "invented_citation", "example.org/t", "tower"),
    (TOWER, "The tower is 330 m tall (Moreau et al., 2019).", "invented_citation", "Moreau et al", "tower"),
    ("[1] Cats purr. [2] Dogs bark.", "Dogs bark [3].", "invented_citation", "3", "Dogs"),
    (TOWER, "The tower attracts 7 million tourists.", "unsupported_claim", "7 million", "tower"),
    (TOWER, "The tower has a rooftop swimming pool.", "unsupported_claim", "swimming pool", "tower"),
    (TOWER, "The tower is 330 m tall and was painted by famous artists.", "unsupported_claim", "artists", "tower"),
    (JAPANESE, "東京タワーの高さは５００メートルです。", "wrong_number", "５００メートル", "333"),
    (JAPANESE, "年間の来場者は五百万人です。", "wrong_number", "五百万", "300万"),
    (JAPANESE, "1964年に完成しました。", "wrong_date", "1964", "1958"),
    (JAPANESE, "設計者は丹下健三です。", "wrong_entity", "丹下健三", "内藤多仲"),
    ("日本の首都は東京です。", "日本の首都は大阪です。", "wrong_entity", "大阪", "東京"),
    ("この薬は子供に使用できます。", "この薬は子供に使用できません。", "negation", "できません", "できます"),
    ("売上は前年より増加した。", "売上は前年より減少した。", "wrong_attribute", "減少", "増加"),
    (JAPANESE, "タワーの地下には巨大な温泉施設と映画館があります。", "unsupported_claim", "温泉", "タワー"),
    ("富士山は静岡県にある活火山で、標高は高い。", "富士山は長野県にあります。", "wrong_entity", "長野県", "静岡県"),
    (REVENUE, "Revenue was $5 million in 2023.", "wrong_number", "$5 million", "$3 million"),
    (REVENUE, "Revenue in 2023 was $2 million.", "wrong_number", "$2 million", "$3 million"),
    (REVENUE, "Revenue was €3 million.", "wrong_number", "€3 million", "$3 million"),
    (ORDER, "The order status is cancelled.", "wrong_attribute", "cancelled", "shipped"),
    (ORDER, '{"status": "pending"}', "wrong_attribute", "pending", "shipped"),
    (ORDER, "Order A-1043 has shipped.", "wrong_number", "1043", "1042"),
    (ORDER, "It is out of stock.", "wrong_attribute", "stock", "true"),
    (TOWER, "Sure, it is 450 m tall.", "wrong_number", "450 m", "330 m"),
    (TOWER, "The text does not say, but the tower weighs 900 tons.", "unsupported_claim", "900 tons", "tower"),
    (JAPANESE, "The tower is 500 m tall.", "wrong_number", "500 m", "333"),
]


@pytest.mark.parametrize(("context", "generation", "subtype", "marked", "evidence"), WRONG)
def test_an_error_is_named_and_located_on_both_sides(context, generation, subtype, marked, evidence):
    found = findings(context, generation)
    assert {finding.subtype for finding in found} == {subtype}
    assert marked in generation[slice(*found[0].span)]
    assert evidence in context[slice(*found[0].passage)]


FAITHFUL = [
    (TOWER, "Designed by Gustave Eiffel, the Paris tower stands 330 metres high and was finished in 1889."),
    (TOWER, "The tower is about 1,083 feet tall."),
    (TOWER, "The tower is 0.33 km tall."),
    (TOWER, "The tower is over 300 m tall."),
    (TOWER, "The tower is not in London."),
    (TOWER, "The tower was completed in the 19th century."),
    (TOWER, "Sure! Here is a summary in 20 words:\n1. It is in Paris.\n2. It is 330 m tall.\nI hope this helps!"),
    (TOWER, "The context does not mention ticket prices, restaurant menus or opening hours."),
    (TOWER, "I'm sorry, but I can't answer questions about quantum chemistry homework."),
    (TOWER, "<think>Perhaps the tower is 500 m tall.</think>The tower is 330 m tall."),
    (TOWER, "It is in Paris.\n```python\nheight = compute_elevation(500)\n```"),
    (TOWER, "La tour mesure 330 m de haut et elle se trouve au centre de Paris, près du fleuve."),
    ("The city has 3,000,000 residents.", "The city has 3 million residents."),
    ("The city has 2,960,000 residents.", "Three million people live in the city."),
    ("The firm bought its rival for $2bn.", "The company acquired a competitor for 2 billion dollars."),
    ("The launch is on 2024-03-05 at 17:00.", "The launch is on 5 March 2024 at 5 pm."),
    ("Bake at 350°F for 90 minutes.", "Bake at 175°C for 1.5 hours."),
    (REVENUE, "Revenue was $2 million in 2022. It grew by $1 million, a 50% increase."),
    ("Unused items may be returned within 30 days.", "You get your money back in 30 days if the product is unused."),
    (SALES, "In total, 270 units were sold."),
    (SALES, "Sales rose by 30 units, or 25%."),
    ("A ticket costs $12. The group has 5 members.", "The group pays $60."),
    ("She was born in 1950 and died in 2020.", "She died at 70."),
    ("Pets are not allowed.", "You cannot bring pets."),
    ("The drug is not safe for children.", "The drug is unsafe for children."),
    ("Adults may enter. Children may not enter.", "Adults may enter."),
    ("The office is in Austin, TX.", "The office is in Austin, Texas."),
    ("The plant is in China.", "It is a Chinese plant."),
    ("Alice met Bob in Rome.", "Bob met Alice in Rome."),
    ("Acme acquired Globex.", "Globex was acquired by Acme."),
    ("See https://example.org/guide and 10.1234/abc.", "See https://example.org/guide. DOI: 10.1234/abc."),
    (SHOP, "Corner Books in Leeds is rated 4.5 out of 5. It has wheelchair access but no WiFi."),
    (SHOP, "It is open 9 am to 5 pm on Monday and Tuesday, and 9 am to 8 pm on Wednesday. It is closed on Sunday."),
    (SHOP, "There is no information about free delivery."),
    (PERSON, '{"name": "Maria Lopez", "age": 34, "city": "Madrid", "sentiment": "Neutral", "confidence": 0.9}'),
    (json.dumps({"説明": JAPANESE}), "東京タワーの高さは333メートルです。"),
    (JAPANESE, "以下の通りです。東京タワーは昭和33年に完成し、高さは333mです。来場者は年間3,000,000人です。"),
    (JAPANESE, "入場料金や営業時間については記載がありません。"),
    (JAPANESE, "Tokyo Tower is 333 m tall and has 3 million visitors a year."),
    ("She holds a Ph.D. in physics.", "She holds a PhD in physics."),
    ("She holds a PhD in physics from Yale.", "She holds a Ph.D. in physics from Yale."),
    ("He has a B.Sc. in geology.", "He has a BSc in geology."),
    ("He moved to the U.S. in 1990.", "He moved to the United States in 1990."),
    ("It has a Wi-Fi network.", "It has a WiFi network."),
    ("The fee is 5 dollars.", "The fee is 5 dollars (Chunk 3, Table 2)."),
    ("The fee is 5 dollars.", "Passages 3 and 4 say that the fee is 5 dollars."),
    ("In step 1, 40 people left.", "A group of 40 people left."),
    ("They will review 12 cases.", "There are 12 cases to review."),
    ("The high is 79 degrees.", "The high is 79 degrees Fahrenheit (26 degrees Celsius)."),
    ("切符には片道と往復がある。", "切符には片道と往復の2種類がある。"),
    (JAPANESE, "資料7によると、東京タワーの高さは333メートルです。"),
]


@pytest.mark.parametrize(("context", "generation"), FAITHFUL)
def test_a_faithful_output_stays_clean(context, generation):
    assert findings(context, generation) == []


@pytest.mark.parametrize("label", ["passage 1:", "Document 1: ", "source #1: ", "[1] ", "Chunk 1\n"])
@pytest.mark.parametrize("claim", ["The tower has 30 lifts.", "The tower has 1 lift."])
def test_a_label_in_the_context_neither_contradicts_nor_supports_a_figure(label, claim):
    (finding,) = findings(f"{label}The tower has lifts.", claim)
    assert finding.subtype == "unsupported_claim"


def test_a_known_first_part_does_not_support_a_whole_hyphenated_name():
    found = findings("The prize went to Anderson.", "The prize went to Anderson-Whitfield-Okafor, a retired dentist.")
    assert "Whitfield" in found[0].reason


def test_a_wrong_conversion_is_still_found():
    (finding,) = findings("The trail is 10 miles long.", "The trail is 10 miles (25 km) long.")
    assert "25 km" in finding.reason


def test_a_plus_sign_is_a_bullet_and_makes_no_name_of_the_next_word():
    assert findings("Use rye flour.", "+ Wholemeal flour") == findings("Use rye flour.", "- Wholemeal flour") == []


def test_what_the_user_said_is_no_invention():
    context, generation = "Returns are accepted within 30 days.", "Your order from Zenith is 45 days old."
    told = "I ordered from Zenith 45 days ago."
    assert findings(context, generation)
    assert findings(context, generation, prompt=told) == []
    assert findings(context, generation, history=(Turn("user", told),)) == []
    assert findings(context, generation, history=(Turn("assistant", told),))


def test_agreeing_with_a_wrong_figure_in_the_question_is_a_conflict():
    (finding,) = findings(TOWER, "Yes, the tower is 500 m tall.", prompt="Is the tower 500 m tall?")
    assert finding.reason == "The output says “500 m” where the context says “330 m”."


@pytest.mark.parametrize(
    ("prompt", "right", "wrong", "subtype"),
    [
        ("How tall is the tower?", "330 m", "500 m", "wrong_number"),
        ("When was it completed?", "In 1889.", "In 1925.", "wrong_date"),
        ("Who designed the tower?", "Gustave Eiffel", "Frank Gehry", "wrong_entity"),
    ],
)
def test_a_bare_answer_takes_its_topic_from_the_question(prompt, right, wrong, subtype):
    assert findings(TOWER, right, prompt=prompt) == []
    assert [finding.subtype for finding in findings(TOWER, wrong, prompt=prompt)] == [subtype]


def test_a_day_is_not_set_against_a_number_that_is_no_date():
    label = classify({"generation": "Your order will arrive on Monday.", "context": "Order 123 will arrive soon."})
    assert label.subtype == "unsupported_claim" and "123" not in label.reason


@pytest.mark.parametrize("days", ["Monday to Thursday", "Monday to Friday"])
def test_a_day_after_a_range_of_days_is_added_to_it(days):
    hours = dict.fromkeys(["Mon", "Wed", "Thu", "Fri", "Sun"], "9:00-17:00") | {"Tue": "12:00-15:00"}
    context = json.dumps(hours)
    (finding,) = findings(context, f"It is open {days} and Sunday from 9 am to 5 pm.")
    assert context[slice(*finding.passage)] == '"Tue": "12:00-15:00"'
