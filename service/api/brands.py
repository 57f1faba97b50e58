"""What a brand's team tells the product: its rules, its goal, and its opinion of suggestions."""

from fastapi import APIRouter
from pydantic import BaseModel

from data.learning import Learning
from data.records import DEFAULT_BRAND
from data.rules import Rules
from data.store.feedback import Feedback, save_feedback
from data.store.history import known_brands
from data.store.keys import Role
from data.store.learning import load_learning, save_learning
from data.store.rules import load_rules, save_rules
from rewriter.messages import BrandRequest
from service.api.access import App, Caller, DataBrand, MarketersBrand, allow

router = APIRouter(tags=["brands"])


class FeedbackRequest(Feedback, BrandRequest):
    pass


class Stored(BaseModel):
    id: int


class Identity(BaseModel):
    role: Role
    brands: list[str]
    every_brand: bool


@router.get("/me")
def who_am_i(key: Caller, app: App) -> Identity:
    """The key's role, and the brands that it reaches."""
    brands = key.brands or known_brands(app.engine) or [DEFAULT_BRAND]
    return Identity(role=key.role, brands=brands, every_brand=not key.brands)


@router.post("/feedback", status_code=201)
def give_feedback(request: FeedbackRequest, key: Caller, app: App) -> Stored:
    """Approve, edit or reject a line. The brand's filter learns from it at the next training."""
    allow(key, request.brand)
    return Stored(id=save_feedback(app.engine, request.brand, request))


@router.get("/rules")
def read_rules(brand: MarketersBrand, app: App) -> Rules:
    return load_rules(app.engine, brand)


@router.put("/rules")
def replace_rules(rules: Rules, brand: MarketersBrand, app: App) -> Rules:
    """Replace the rules that apply to each of the brand's requests."""
    save_rules(app.engine, brand, rules)
    return rules


@router.get("/learning")
def read_learning(brand: MarketersBrand, app: App) -> Learning:
    return load_learning(app.engine, brand)


@router.put("/learning")
def replace_learning(learning: Learning, brand: DataBrand, app: App) -> Learning:
    """Replace what the brand's lines are judged by, and when it retrains."""
    save_learning(app.engine, brand, learning)
    return learning
