"""Small examples and pages for the data tests, and a language model that follows a script."""

from awg_agents.data import Example, Location
from awg_agents.data.crawl import Screenful
from awg_agents.models import Completion
from awg_agents.support.storage import write_lines

HTML = "< <h1| Orders> <input[A]| Customer> <button[B]| Go> <a[C]| Help> >"


def example(task="Press Go.", answer="click('B')", html=HTML, history="None", **fields):
    defaults = {"stage": "complex", "site": "shop", "language": "en", "origin": "solver"}
    observation = {"task": task, "html": html, "history": history}
    return Example(observation=observation, answer=answer, author="test", **defaults | fields)


def page(html=HTML, url="http://shop.test/", title="Shop", position="0 / 1.0", **fields):
    tabs = f"1. {title} <-- current tab"
    observation = {"task": "", "html": html, "tabs": tabs, "position": position, "url": url}
    location = Location(env_id="AutoWeb-Site-v0", task_id=url, folder=fields.pop("folder", ""))
    defaults = {"site": "shop", "language": "en"}
    return Screenful(observation=observation, location=location, **defaults | fields)


def write(path, records):
    write_lines(path, (record.model_dump_json() for record in records))
    return path


class ScriptedModel:
    """Answers with `reply(prompt)`, and keeps the prompts that it saw."""

    name = "openai:scripted"
    trained_on = None

    def __init__(self, reply, context_tokens=8000):
        self.reply = reply
        self.context_tokens = context_tokens
        self.prompts = []

    async def complete(self, messages, sampling):
        self.prompts.append(messages[-1]["content"])
        return [Completion(self.reply(self.prompts[-1]))]

    def count_tokens(self, messages):
        return sum(len(message["content"]) for message in messages) // 3

    def describe(self):
        return {}

    async def aclose(self):
        pass
