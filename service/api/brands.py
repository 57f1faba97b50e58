"""What a brand's team tells the product: its rules, and its opinion of suggestions."""

from fastapi import APIRouter
from pydantic import BaseModel

from data.records import DEFAULT_BRAND, Brand
from data.rules import Rules
from data.store.feedback import Feedback, save_feedback
from data.store.rules import load_rules, save_rules
from rewriter.messages import BrandRequest
from service.api.access import Caller, Database, allow

router = APIRouter(tags=["brands"])


class FeedbackRequest(Feedback, BrandRequest):
    pass


class Stored(BaseModel):
    id: int


@router.post("/feedback", status_code=201)
def give_feedback(request: FeedbackRequest, key: Caller, engine: Database) -> Stored:
    """Approve, edit or reject a line. The brand's filter learns from it at the next training."""
    allow(key, request.brand)
    return Stored(id=save_feedback(engine, request.brand, request))


@router.get("/rules")
def read_rules(key: Caller, engine: Database, brand: Brand = DEFAULT_BRAND) -> Rules:
    allow(key, brand)
    return load_rules(engine, brand)


@router.put("/rules")
def replace_rules(
    rules: Rules, key: Caller, engine: Database, brand: Brand = DEFAULT_BRAND
) -> Rules:
    """Replace the rules that apply to each of the brand's requests."""
    allow(key, brand)
    save_rules(engine, brand, rules)
    return rules
