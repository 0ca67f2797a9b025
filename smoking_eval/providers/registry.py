"""Every wire format, by the name that users type."""

from smoking_eval.providers.anthropic import Anthropic
from smoking_eval.providers.anthropic_batch import AnthropicBatches
from smoking_eval.providers.base import WireFormat
from smoking_eval.providers.batch import BatchApi
from smoking_eval.providers.compatible import Compatible
from smoking_eval.providers.openai import OpenAI
from smoking_eval.providers.openai_batch import OpenAIBatches
from smoking_eval.providers.openai_decisions import OpenAIDecisions
from smoking_eval.providers.typesafe import TypeSafe

_ALL: tuple[WireFormat, ...] = (OpenAI(), TypeSafe(), Anthropic(), OpenAIDecisions(), Compatible())

WIRE_FORMATS: dict[str, WireFormat] = {wire.name: wire for wire in _ALL}
BATCH_APIS: dict[str, BatchApi] = {OpenAI.name: OpenAIBatches(), Anthropic.name: AnthropicBatches()}
