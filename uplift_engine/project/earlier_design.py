"""Results of a format 1 project, which was built before the experiment's design was checked in full.

They stay as they were saved. But new results must not join them where the experiment is now read in another way.
"""

from typing import TYPE_CHECKING

from uplift_engine.data.results import Overview
from uplift_engine.messages import Question
from uplift_engine.questions import Answer, Ask, together

if TYPE_CHECKING:
    from uplift_engine.data.campaign import Campaign

REBUILD = "This project was built before the campaign's design was checked in full, and must be built again for this"
REBUILD += " (--like PROJECT on 'uplift build')."
CHANGES = ("unit", "weighted", "id-found", "orders", "copies")  # the notices of a reading that changes every result


def with_rebuild(question: Question) -> Question:
    """The question, after a sentence that says why a finished project raises it."""
    return Question(f"{REBUILD} {question}", question.code, question.columns, question.asks)


def require_same_reading(saved: Overview, campaign: "Campaign") -> None:
    """Raise a question unless the campaign has the customers, weights and units that the saved results rest on."""
    then = {notice.code for notice in saved.notices}
    new = [notice.text for notice in campaign.notices if notice.code in CHANGES and notice.code not in then]
    same_customers = len(campaign.rows()) == sum(group.customers for group in saved.groups)
    if new or not same_customers:
        row = campaign.design.row if campaign.design.row in ("order", "copy") else "customer"
        answer = Answer(label="Read it the new way", changes={"row": row})  # any change of roles outdates the results
        raise together([Ask(code="earlier-design", text=" ".join([REBUILD, *new]), answers=(answer,))])
