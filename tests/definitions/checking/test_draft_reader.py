import pytest

NESTED = {"name": "g", "gid": 1, "tasks": [{"name": "t", "tid": 2, "cmd": "true"}]}
GROUP, MEMBER = {"name": "g", "gid": 1}, {"name": "t", "tid": 2, "cmd": "true", "task_group": "g"}
WRAPPED = {"name": "t", "id": 2, "non_mandatory_fields": {"cmd": "true", "task_group": "g"}}


@pytest.mark.parametrize(
    "files",
    [
        [[MEMBER, GROUP]],
        [MEMBER, GROUP],
        [{"groups": [GROUP], "tasks": [MEMBER]}],
        [{"tasks": [MEMBER | {"task_group": 1}]}, GROUP],
        [{"name": "g", "id": 1}, WRAPPED],
        [GROUP | {"calendar": "", "dependency": None}, MEMBER | {"alert": None, "timezone": ""}],
    ],
)
def test_every_form_gives_the_same_document(load, files):
    loaded = load(*files)
    assert (loaded.problems, loaded.groups, loaded.tasks) == ([], 1, 1)
    assert loaded.catalogue.jobs["g"].document == NESTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": "t", "cmd": "a",\n"cmd": "b"}', 'task "t" gives "cmd" twice'),
        ('{"name": "t", "cmd": "a", "tid": 1,\n"id": 1}', 'gives "tid" twice'),
        ('{"name": "t", "cmd": "a", "non_mandatory_fields": {\n"cmd": "b"}}', 'gives "cmd" twice'),
        ('{"name": "t", "cmd": "a", "env": {"A": "1",\n"A": "2"}}', 'gives "A" twice'),
        (
            '{"name": "t", "cmd": "a", "params": {"p": {"default": 1,\n"default": 2}}}',
            'gives "default" twice',
        ),
        ('{"name": "t", "cmd": "a", "env": {\n"A": null}}', '"A" in "env" is null'),
        ('{"name": "t", "cmd": "a",\n"retry_atempts": 1}', 'Did you mean "retry_attempts"?'),
        ('{"name": "t",\n"command": "a"}', 'task "t": "command" is an unknown key.\n  Did you mean "cmd"?'),
        ('{"cmd": "a",\n"nmae": "t"}', 'Did you mean "name"?'),
        ('\n{"cmd": "a"}', 'a task has no "name"'),
        ('\n{"name": "t", "retry_attempts": 1}', 'task "t" has no "cmd"'),
        ('{"name": "t", "cmd": "a",\n"lookback": 2}', "a field of groups"),
        ('{"name": "g", "tasks": [{"name": "t", "cmd": "a"}],\n"cwd": "/"}', "a field of tasks"),
        ('{"name": "g", "defaults": {\n"tid": 1}}', 'the defaults of group "g": "tid" cannot have a default'),
        ('{"name": "g", "tasks": [\n"t"]}', 'found "t" where a task should be'),
        ('{"groups": [],\n"version": 1}', 'unknown key "version"'),
    ],
)
def test_a_mistake_is_one_error_on_its_own_line(only_error, text, message):
    error = only_error(text)
    assert error.startswith("jobs/a.json:2: ")
    assert message in error


def test_task_fields_left_blank_do_not_make_a_task_of_a_group(load):
    loaded = load([GROUP | {"cmd": "", "run_on_host": None, "tid": None}, MEMBER])
    assert loaded.catalogue.jobs["g"].document == NESTED


def test_a_task_field_on_a_group_with_no_members_yet_is_blamed_for_what_it_is(only_error):
    assert "is a field of tasks, not of groups" in only_error(GROUP | {"run_on_host": "db", "tasks": []})
