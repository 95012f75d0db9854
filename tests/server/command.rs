//! `agent.interface: mcp`.

use serde_json::json;

use super::{CODE, statuses, workspace};

const CLIENT: &str = r#"
import json, os, re, sys, urllib.error, urllib.request

def call(name, url=os.environ["WEBFORGE_MCP_URL"], **arguments):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))["result"]

assert "WEBFORGE_CDP_URL" not in os.environ
task = os.environ["WEBFORGE_TASK_ID"]
first = call("reset")["structuredContent"]
assert first["prompt"] == os.environ["WEBFORGE_TASK_PROMPT"]
index = int(re.findall(r"\[(\d+)\]<button", first["text"])[-1])
seen = call("browser_use", action="click_element", index=index)["structuredContent"]
if task == "shop":
    assert call("reset", task_id="switch")["isError"]
    assert call("reset")["structuredContent"] == seen
    try:
        sys.exit(call("reset", re.sub(r"/\w+/mcp", "/mcp", os.environ["WEBFORGE_MCP_URL"])))
    except urllib.error.HTTPError as error:
        assert error.code == 404
    call("terminate", answer=re.search(r"ORD\S+", seen["text"])[0])
    print(json.dumps({"answer": "too late", "model": "theirs", "usage": {"input_tokens": 90, "output_tokens": 10}}))
elif task == "switch":
    assert seen["done"]
    sys.exit("after the end, nothing counts")
elif task == "printed":
    print(re.search(r"ORD\S+", seen["text"])[0])
elif task == "endless":
    while not call("browser_use", action="click_element", index=index)["structuredContent"]["done"]:
        pass
else:
    sys.exit("no module named brain")
"#;

#[test]
fn a_command_plays_its_own_attempt_with_our_actions_limits_and_trace() {
    let workspace = workspace();
    for id in ["printed", "endless", "failing"] {
        workspace.add_row(
            json!({"id": id, "task_prompt": "Buy it.", "ground_truth": CODE, "url": "/shop/index.html"}),
        );
    }
    workspace.write("agent.py", CLIENT);
    let agent =
        json!({"type": "command", "interface": "mcp", "command": ["python3", "agent.py"], "max_steps": 3});
    workspace.configure(json!({"agent": agent, "browser": {"clock": "virtual"}}));
    workspace.eval(&["--workers", "2"]).exits(3).logs("no module named brain");

    assert_eq!(
        statuses(&workspace),
        "shop 1 correct, switch 1 correct, printed 1 correct, endless 1 wrong, failing 1 error"
    );
    let result = workspace.result("shop");
    assert_eq!([&result["llm_turns"], &result["stats"]["token_usage"]["total_tokens"]], [2, 100]);
    let result = workspace.result("endless");
    assert_eq!(
        [&result["finish_reason"], &result["stats"]["total_actions"]],
        [&json!("max_steps"), &json!(3)]
    );
    workspace.run(&["replay", "output", "--website-dir", "websites"]).prints("4 identical");
}
