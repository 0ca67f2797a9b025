"""A request as the stand-in's model sees it, whatever its wire format."""

import json
import re
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from urllib.parse import urlsplit

_FORMATS = {
    "/v1/systemone": "typesafe",
    "/v1/messages": "anthropic",
    "/invoke": "anthropic",  # Bedrock
    ":rawPredict": "anthropic",  # Vertex
    "/decisions": "openai-decisions",
    "/chat/completions": "openai",
}


@dataclass(eq=False)
class Request:
    path: str  # with any query
    headers: Message  # names match in any letter case
    body: dict
    sent: bytes = b""  # the body as it came

    @cached_property
    def format(self):
        """The provider's name, or None for an unknown path. Chat completions off /v1 are `compatible`."""
        path = urlsplit(self.path).path
        name = next((name for ending, name in _FORMATS.items() if path.endswith(ending)), None)
        return "compatible" if name == "openai" and path != "/v1/chat/completions" else name

    @property
    def key(self):
        return self.headers.get("api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")

    @cached_property
    def messages(self):
        """(role, text) pairs, the system text included."""
        if self.format == "typesafe":
            return [("user", self.body["state"])]
        system = [{"role": "system", "content": self.body["system"]}] if "system" in self.body else []
        messages = system + (self.body.get("messages") or self.body["input"])
        return [(message["role"], _text(message["content"])) for message in messages]

    @cached_property
    def text(self):
        return "\n\n".join(text for _, text in self.messages)

    @cached_property
    def document(self):
        """The note; in a chat, the last message."""
        last = self.messages[-1][1]
        found = re.search(r"<document>\n(.*)\n</document>", last, re.DOTALL)
        return found[1] if found else last

    @cached_property
    def schema(self):
        """The schema to enforce, or else the one that the prompt spells out, or None."""
        enforced = self.body.get("response_format", {}).get("json_schema")
        if holder := enforced or self.body.get("output_config", {}).get("format"):
            return holder["schema"]
        spelled = re.search(r"fits this schema:\n(.*)\Z", self.messages[0][1])
        return json.loads(spelled[1]) if spelled else None

    @cached_property
    def options(self):
        """Question name -> code -> meaning. Empty unless the request asks for choices."""
        if self.format == "typesafe":
            return {name: question["criteria"] for name, question in self.body["questions"].items()}
        if self.format == "openai-decisions":
            return {
                question["name"]: {choice["value"]: choice["description"] for choice in question["choices"]}
                for question in self.body["questions"]
            }
        _, closed, lists = self.messages[-1][1].rpartition("\n</document>")
        return {
            name: dict(line.split(" = ", 1) for line in lines.strip("\n").split("\n"))
            for names, lines in re.findall(r"^Options for (.+):\n((?:.+\n?)+)", lists if closed else "", re.M)
            for name in names.split(", ")
        }


def _text(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)
