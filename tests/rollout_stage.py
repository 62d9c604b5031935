"""An environment to roll out in. Its nodes speak as stock Puppet agents do, and report as told."""

import itertools
import json

from tools.server_rig import TRUEUP_AGENT
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult
from trueup.server.client import ApiClient

numbers = itertools.count()


def version(text, manifest=""):
    return {
        "manifests/site.pp": f"notify {{ '{text}': }}\n{manifest}",
        "modules/m/files/f": text,
        "modules/m/facts.d/f.txt": text,
        "playbooks/site.yml": text,
    }


def result(status, message="", ref=("File", "/f"), **fields):
    return [ResourceResult(Ref(*ref), events=[Event(status, message, "content")], **fields)]


class Stage:
    """One test's own branch, with the nodes a, b and c on its first commit."""

    def __init__(self, server, control, manifest=""):
        self.server, self.control, self.name = server, control, f"stage{next(numbers)}"
        control.git("switch", "--create", self.name)
        self.old = self.push("old", manifest)
        self.deploy()
        server.api(
            "PUT",
            "groups",
            self.name,
            rules=[f"trusted.domain = {self.name}"],
            environment=self.name,
            playbook="site.yml",
        )
        self.a, self.b, self.c = map(self.enrol, "abc")

    def enrol(self, host):
        node = self.server.node(f"{host}.{self.name}")
        self.run(node)
        return node

    def push(self, text, manifest=""):
        return self.control.commit(version(text, manifest))

    def deploy(self):
        return self.server.api("POST", "deployments", environments=[self.name])["items"][0]

    def start(self, **policy):
        started = self.server.api(
            "POST", "rollouts", environment=self.name, **{"soak": 0, "waves": []} | policy
        )
        return self.until(lambda it: it["state"] != "waiting", started["id"])

    def run(self, node, **report):
        code_id = node.catalog(environment=self.name).json()["code_id"]
        self.report(node, code_id, **report)
        return code_id

    def report(self, node, code_id, **report):
        fields = {"environment": self.name, "code_id": code_id, "resources": result("success")}
        assert node.report(**fields | report).status == 200

    def gets(self, node):
        """Which version its plugins, catalog, files and playbook are of, asked for in an agent's order."""
        plugin = node.file("file_content", "pluginfacts/f.txt", self.name).text
        notify = next(iter(node.resources(environment=self.name)))
        file = node.file("file_content", "modules/m/f", self.name).text
        parts = node.catalog(environment=self.name, headers=TRUEUP_AGENT).json()["bundle"]["parts"]
        wanted = json.dumps({"part": "playbooks", "checksum": parts["playbooks"], "files": ["site.yml"]})
        playbook = node.request("POST", f"/internal/v1/bundle/{node.name}/files", wanted).text
        return {plugin, notify[len("Notify[") : -1], file, playbook}

    def status(self, name=None):
        return self.server.api("GET", "rollouts", name or self.name)

    def until(self, condition, name=None):
        self.server.fleet.wait_until(lambda: condition(self.status(name)), "the rollout")
        return self.status(name)

    def until_it_is(self, state):
        return self.until(lambda it: it["state"] == state)

    def until_all_are_reached(self):
        return self.until(lambda it: it["waves"][-1]["opened_at"])

    def until_it_says(self, node, detail):
        return self.until(lambda it: detail in standings(it)[node.name[0]])

    def operator(self, name, role="operator"):
        token = self.server.api("PUT", "operators", name, role=role)["token"]
        return ApiClient.remote(self.server.address, token, str(self.server.ca_file)).call


def standings(rollout):
    nodes = (node for wave in rollout["waves"] for node in wave["nodes"])
    return {node["name"][0]: f"{node['state']} {node['detail']}".strip() for node in nodes}
