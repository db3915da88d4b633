import json
import subprocess
import tempfile

import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from kubewright.render.actions.join import prepare_bundle
from kubewright.render.assets import as_json, systemd_word
from kubewright.render.bundles import Bundle
from kubewright.render.delivery import custom_data, launch_script
from tests.render.unpacking import written_files
from tests.support.models import errors, plan

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


def test_custom_data_carries_its_bundle_whole_and_is_small():
    example_plan = plan()
    for machine in (example_plan.masters.machine, example_plan.pools[0].machine):
        text = custom_data(example_plan, machine)
        files = {
            path.removeprefix("/opt/kubewright/first-boot/"): content for path, content in written_files(text).items()
        }
        assert files == prepare_bundle(example_plan, machine).files
        assert text.startswith("#cloud-config\n")
        assert len(text.encode()) <= 24 * 1024


@given(TEXT)
@example("$(touch x) `id` \\\nEND\n'\"")
def test_any_text_survives_the_launcher(text):
    launcher = launch_script(Bundle("none", {"file": text + "\n", "main.sh": 'cat "${0%/*}/file"\n'}, 1))
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(["bash"], input=launcher.replace("/run/", f"{folder}/").encode(), capture_output=True)
    assert result.stdout.decode() == text + "\n"


@given(TEXT)
@example("\U0001f600 \u2028 \x85 \x7f \ufeff")
def test_any_text_is_the_same_to_a_json_and_a_yaml_reader(text):
    assert json.loads(as_json({"key": text})) == yaml.safe_load(as_json({"key": text})) == {"key": text}


def test_a_flag_is_one_word_to_systemd():
    assert systemd_word('--a=b "c" $D %n \\ \n') == r'"--a=b \"c\" $$D %%n \\ \U0000000a"'


def test_a_payload_over_azures_limit_is_refused():
    settings = {f"net.core.s{number}": format(hash((number, 1)) ** 9, "x") for number in range(900)}
    assert "Azure takes 65,535" in errors({"M.sysctldConfig": settings})["properties.masterProfile"].cause
