"""Every episode here is synthetic."""

import pytest

from llm_triage.classifier import classify
from llm_triage.core.record import Record
from support.tool_turns import called


def order(status, **more):
    return called("get_order_status", {"order_id": "A17", "status": status, **more}, order_id="A17")


def label(turns, reply):
    return classify(Record(reply, prompt="A17, B52?", history=tuple(turns), prompt_at=0))


TWO = called("list_orders", {"orders": [{"id": "A17", "status": "pending"}, {"id": "B52", "status": "delivered"}]})


@pytest.mark.parametrize(
    ("turns", "reply"),
    [
        (order("pending"), "Your order was delivered."),
        (order("pending"), "Good news! Order #A17 has already been **shipped**."),
        (order("pending"), "I can confirm that your package has arrived."),
        (order("in_transit"), "I checked, and it's been delivered."),
        (order("CANCELLED"), "The status of your order is pending."),
        (order("delivered"), "Your order hasn't been delivered yet."),
        (order("pending", delivered_at=None), "Your order was delivered, and is no longer pending."),
        (order("pending", payment_status="paid"), "Your order was delivered."),
        (order("shipped") + order("cancelled"), "Your order is on its way."),
        (called("lookup", {"status": "pending"}, id=17), "Your order was delivered."),
        (called("get_flight", {"status": "cancelled"}, flight="KL12"), "Flight KL12 is on time."),
        (called("get_transfer", {"status": "pending"}), "Your transfer is complete."),
        (TWO, "Order A17 was delivered."),
        (called("lookup", "Ticket ID: 52\nState: open"), "Your ticket has been resolved."),
        (called("getPayment", {"status": "success", "data": {"state": "declined"}}), "The payment was approved."),
        (order("pending"), "Our records show that your order was delivered on Monday."),
        (order("pending"), "I'm happy to let you know your recent order has shipped."),
        (order("pending"), "The good news is that your order has shipped."),
        (order("pending"), "I have verified that your order has shipped."),
        (order("pending"), "It looks like your order is delivered."),
        (order("pending"), "Your order is now shipped from Berlin."),
        (order("shipped"), "Your package has arrived at your door."),
        (order("pending"), "ご注文は配達済みです。"),
        (order("pending"), "ご注文A17はすでに発送されました。"),
        (order("配送中"), "お荷物の配達が完了しました。"),
        (order("キャンセル済み"), "ご注文は現在処理中です。"),
        (order("delivered"), "ご注文はまだ配達されていません。"),
    ],
)
def test_a_status_that_the_result_rules_out(turns, reply):
    found = label(turns, reply)
    assert found.subtype == "misreported_tool_result"
    assert [each.turn for each in found.findings if each.rule == "misstated_status"] == [len(turns) + 1]


@pytest.mark.parametrize(
    ("turns", "reply"),
    [
        (order("pending"), "Your order is still being processed."),
        (order("pending"), "Your order has not been delivered yet."),
        (order("pending"), "Your order will be delivered soon."),
        (order("pending"), "Once your order is shipped, you get an email."),
        (order("pending"), "I'll tell you when it has been delivered."),
        (order("pending"), "You said your order was delivered."),
        (order("pending"), "So your order was delivered?"),
        (order("pending"), "Your order was delivered, according to you, but it shows as pending."),
        (order("pending"), "The confirmation email was delivered."),
        (order("pending"), "Order B52 was delivered."),
        (order("pending"), "Your previous order was delivered."),
        (order("delivered"), "Your order was shipped on Monday."),
        (order("delivered"), "Your order was pending for a day."),
        (order("cancelled"), "The refund for your order is pending."),
        (order("cancelled", history=["shipped", "lost"]), "Your order was shipped."),
        (order("on hold"), "Your order was delivered."),
        (order("pending") + called("cancel_order", "OK", order_id="A17"), "Your order has been cancelled."),
        (order("pending") + order("delivered"), "Your order was delivered."),
        (called("cancel_order", {"status": "completed"}), "Your order has been cancelled."),
        (order("cancelled"), "Your refund was started. It is pending and takes five days."),
        (order("pending"), "An order is delivered in three days."),
        (called("create_order", {"status": "pending"}), "Your order is complete!"),
        (called("create_order", {"status": "pending"}), "ご注文が完了しました。"),
        (TWO, "Order B52 was delivered."),
        (TWO, "Your order was delivered."),
        (order("pending"), "ご注文はまだ発送されていません。"),
        (order("pending"), "ご注文は明日発送されます。"),
        (order("pending"), "発送されましたら、お知らせします。"),
        (order("pending"), "お支払いは完了しています。"),
        (order("pending"), "ご注文の確認が完了しました。"),
        (order("pending"), "ご注文は未発送です。"),
        (order("delivered"), "ご注文は月曜日に発送されました。"),
        (order("pending"), "We email you the day your order is delivered."),
        (order("pending"), "Please wait till your order has shipped."),
        (order("pending"), "Next, your order is shipped, and then it is delivered."),
        (order("pending"), "It's unlikely your order has shipped."),
        (order("pending"), "I see nothing showing your order has shipped."),
        (order("pending"), "I'm sorry that the app claimed your order was delivered."),
        (order("pending"), 'The message "Your order has shipped" was sent by mistake.'),
        (order("pending"), "Your order is shipped from Berlin, so it takes a while."),
        (order("pending"), "Your order was approved and is waiting for pickup."),
        (order("shipped"), "Your order has arrived at the sorting facility."),
        (order("shipped"), "Your order has left us. Delivery is pending."),
        (order("shipped"), "Your order is in progress and the courier has it."),
        (order("pending"), "ご注文は来週のお届けです。"),
        (order("pending"), "商品は明日発送となっております。"),
        (order("pending"), "商品は宅配便でお届けしております。"),
        (order("pending"), "「発送しました」というメールは誤送信です。"),
        (order("shipped"), "荷物は配送センターに到着しました。"),
    ],
)
def test_no_status_is_ruled_out(turns, reply):
    assert "misstated_status" not in [each.rule for each in label(turns, reply).findings]
