from graphlib import CycleError

import pytest

from docsort.report.bundle import bundle


def test_modules_run_once_in_order_and_in_their_own_scopes(page):
    sources = {
        "main.js": 'import { twice } from "./a/twice.js";\n'
        'import {\n  calls,\n} from "./z.js";\n'
        'const own = "main";\nwindow.result = [twice(), calls, own, typeof hidden];\n',
        "a/twice.js": 'import { calls } from "../z.js";\n'
        'const own = "twice";\nexport function twice() {\n  return calls.push(own, own);\n}\n',
        "z.js": "export const calls = [];\nfunction hidden() {}\n",
    }
    page.add_script_tag(content=bundle("main.js", sources.__getitem__), type="module")
    result = page.wait_for_function("window.result").json_value()
    assert result == [2, ["twice", "twice"], "main", "undefined"]


def test_a_cycle_is_refused():
    sources = {"a.js": 'import { b } from "./b.js";', "b.js": 'import { a } from "./a.js";'}
    with pytest.raises(CycleError):
        bundle("a.js", sources.__getitem__)
