import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.rules import Rules
from safety_filter.exact import exact_faults
from safety_filter.house_rules import rule_faults
from safety_filter.verdicts import Rewrite


@pytest.mark.parametrize(
    ("draft", "line"),
    [
        ("Half off boots", "Take 50% off boots"),
        ("½ price boots", "Boots: 50 percent off"),
        ("Free shipping over $1,000", "Orders of $1000+ ship free"),
        ("Rooms from €89", "Rooms starting at 89 euros"),
        ("Ends Thurs at 5 p.m.", "Until Thursday, 5:00pm"),
        ("Open 6-8pm on 4th of July", "July 4: open 6pm to 8pm"),
        ("Sale ends Nov 30", "Until November 30: our sale"),
        ("Three new colours", "Meet 3 new colours"),
        ("20-30% off, Dec\u00a05", "Dec 5: 20% to 30% off"),
        ("Rugs from $49", "Rugs at $49 and up"),
        ("Double points on tea", "Earn 2x points on tea"),
        ("BOGO on socks", "Socks: buy one, get one free"),
        ("20% off with code BLOOM", "Use BLOOM for 20% off"),
        ("Now $24 (was $40)", "Down from $40 to $24"),
        ("10% off, excl. sale items", "10% off everything except sale items"),
        ("Sun hats are here", "You may like our hats for the sun"),
        ("New boots are in", "Don't wait: feel free to browse new boots"),
    ],
)
def test_another_spelling_is_the_same_fact(draft, line):
    assert exact_faults(Rewrite(draft, line)) == ()


@pytest.mark.parametrize(
    ("draft", "line", "reason"),
    [
        ("Up to 70% off", "Enjoy 70% off", "drops 'up to 70%'"),
        ("Up\u00a0to 🔥 70% off", "Enjoy 70% off", "drops 'up to 70%'"),
        ("Up to {{ pct }}% off", "Take {{ pct }}% off", "drops 'up to {{ pct }}%'"),
        ("${{ n }} credit", "{{ n }}% credit", "changes '${{ n }}' to '{{ n }}%'"),
        ("$10 off $50", "$50 off $10", "changes '$10 off' to '$50 off'"),
        ("Buy 2 get 1", "Buy 1 get 2", "changes 'Buy 2' to 'Buy 1'"),
        ("Just $9/month", "Just $9 a year", "changes '9/month' to '9 a year'"),
        ("Live at 5pm ET", "Live at 5pm PT", "changes 'ET' to 'PT'"),
        ("Open this Friday", "Open next Friday", "changes 'this Friday' to 'next Friday'"),
        ("Sale, exclusions apply", "Sale, no exclusions", "drops 'exclusions'"),
        ("Check out 20% off", "Ends tonight: 20% off", "adds a deadline: 'Ends tonight'"),
        ("70% off", "Up to 70% off", "adds 'up to 70%'"),
        ("Flights from $99", "Flights for $99", "drops 'from $99'"),
        ("Free shipping over £30", "Free shipping under £30", "changes 'over £30' to 'under £30'"),
        ("Take 20% off", "Take $20 off", "changes '20%' to '$20'"),
        ("Only ¥500", "Only $500", "changes '¥500' to '$500'"),
        ("Just $4.99", "Just $49.9", "changes '$4.99' to '$49.9'"),
        ("Half off", "Take 40% off", "changes '50%' to '40%'"),
        ("Ends Friday", "Ends Sunday", "changes 'Friday' to 'Sunday'"),
        ("May 3 to June 5", "May 5 to June 3", "changes 'May 3' to 'May 5'"),
        ("Ends 3/4", "Ends 4/3", "changes '3/4' to '4/3'"),
        ("Doors at 7pm", "Doors at 7am", "changes '7pm' to '7am'"),
        ("Use code SAVE20", "Use code Save20", "changes 'SAVE20' to 'Save20'"),
        ("Select styles on sale", "Styles on sale", "drops 'Select'"),
        ("Sale (excl. gift cards)", "Our sale is on", "drops 'excl'"),
        ("Hi {{ name }}", "Hi {{name}}", "drops or alters the merge tag {{ name }}"),
        ("Hi there", "Hi *|FNAME|*", "adds the merge tag *|FNAME|*"),
        ("New boots", "RE: new boots", "poses as a reply or forward with 'RE:'"),
        ("New boots", "🥾 Fwd: new boots", "poses as a reply or forward with 'Fwd:'"),
        ("New boots", "Last chance for new boots", "adds a deadline: 'Last chance'"),
        ("New boots", "New boots, selling fast", "adds scarcity: 'selling fast'"),
        ("Kayaks are $100 off", "Kayaks are $100", "turns '$100 off' into a price"),
    ],
)
def test_each_fault_is_named(draft, line, reason):
    assert reason in exact_faults(Rewrite(draft, line))


def test_a_brief_lends_facts_with_their_conditions():
    draft, brief = "Our boot sale is on", "Boots are up to 40% off until Sunday."
    assert exact_faults(Rewrite(draft, "Up to 40% off boots until Sunday", brief)) == ()
    assert exact_faults(Rewrite(draft, "40% off boots", brief)) == ("drops 'up to 40%'",)
    assert exact_faults(Rewrite(draft, "Up to 40% off boots"))
    assert exact_faults(Rewrite(draft, "20% off boots", "20% off select boots.")) == (
        "drops 'select'",
    )


@given(st.text("0123456789 $€%.,:/-+kmapMay{}|½٣", max_size=40))
def test_a_line_is_always_true_to_itself(line):
    assert exact_faults(Rewrite(line, line)) == ()


@pytest.mark.parametrize(
    ("rules", "line", "reasons"),
    [
        ({"max_length": 5}, "Big Sale", ["is 8 characters long, over the limit of 5"]),
        ({"banned_words": ["don't miss"]}, "Don’t Miss it", ["uses the banned word 'don't miss'"]),
        ({"banned_words": ["sale", "name"]}, "Wholesale, {{ name }}", []),
        (
            {"locked_phrases": ["Big Sale"]},
            "big sale",
            ["drops or changes the locked phrase 'Big Sale'"],
        ),
        ({"locked_phrases": ["Not in the draft"]}, "Big Sale", []),
        ({"emoji": "none"}, "Big Sale 🎉", ["uses emoji"]),
    ],
)
def test_house_rules(rules, line, reasons):
    assert list(rule_faults(Rewrite("Our Big Sale", line), Rules(**rules))) == reasons


@pytest.mark.parametrize(
    ("brief", "line"),
    [
        ("Children get in without charge.", "Free entry for kids at the new show"),
        ("Booking closes at 12am.", "Book the new show by midnight"),
        ("Students pay half.", "Students get 50% off the new show"),
    ],
)
def test_a_brief_may_say_it_in_its_own_words(brief, line):
    assert exact_faults(Rewrite("Our new show", line))
    assert not exact_faults(Rewrite("Our new show", line, brief))
