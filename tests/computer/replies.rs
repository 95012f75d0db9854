//! A model's replies, in each dialect.

use serde_json::{Value, json};

use crate::support::Reply;

fn id(prefix: &str) -> String {
    format!("{prefix}_{:x}", fastrand::u64(..))
}

pub fn claude_says(content: Vec<Value>, stop_reason: &str) -> Reply {
    let usage = json!({"input_tokens": 0, "output_tokens": 20});
    let message = json!({
        "id": id("msg"), "type": "message", "role": "assistant", "model": "fake", "content": content,
        "stop_reason": stop_reason, "stop_sequence": null, "usage": usage,
    });
    Reply::json(200, message)
}

/// Calls of members of the computer toolset.
pub fn claude_calls(calls: &[(&str, Value)]) -> Reply {
    let block = |(name, input): &(&str, Value)| {
        json!({
            "type": "tool_use", "id": id("toolu"), "caller": {"type": "direct"}, "toolset_name": "computer",
            "name": name, "input": input,
        })
    };
    claude_says(calls.iter().map(block).collect(), "tool_use")
}

/// One call of the earlier models' single tool.
pub fn earlier_claude_calls(input: Value) -> Reply {
    claude_says(
        vec![json!({"type": "tool_use", "id": id("toolu"), "name": "computer", "input": input})],
        "tool_use",
    )
}

pub fn gpt_says(item: Value) -> Reply {
    let reasoning =
        json!({"type": "reasoning", "id": id("rs"), "encrypted_content": "sealed", "summary": []});
    let response = json!({
        "id": id("resp"), "object": "response", "created_at": 1, "model": "fake", "status": "completed",
        "output": [reasoning, item], "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
    });
    Reply::json(200, response)
}

/// A computer call with these fields, such as `actions`.
pub fn gpt_calls(fields: Value) -> Reply {
    let mut call = json!({
        "type": "computer_call", "id": id("cu"), "call_id": id("call"), "status": "completed", "pending_safety_checks": [],
    });
    call.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    gpt_says(call)
}

pub fn qwen_calls(prose: &str, calls: &[Value]) -> Reply {
    let call = |arguments| {
        format!("\n<tool_call>\n{}\n</tool_call>", json!({"name": "computer_use", "arguments": arguments}))
    };
    Reply::text(&format!("{prose}{}", String::from_iter(calls.iter().map(call))))
}

pub fn finish(dialect: &str, answer: &str) -> Reply {
    match dialect {
        "generic" => Reply::calls(&[("finish", json!({"answer": answer, "success": true}))]),
        "anthropic" => claude_says(vec![json!({"type": "text", "text": answer})], "end_turn"),
        "openai" => gpt_says(json!({
            "type": "message", "id": id("msg"), "role": "assistant", "status": "completed",
            "content": [{"type": "output_text", "text": answer, "annotations": []}],
        })),
        "qwen" => qwen_calls("I have it.", &[json!({"action": "answer", "text": answer})]),
        _ => Reply::text(&format!("Thought: I have it.\nAction: finished(content='{answer}')")),
    }
}

/// What a model wants to do, at points in its own coordinates.
#[derive(Clone, Copy)]
pub enum Move {
    Click([i64; 2]),
    Type(&'static str),
    Drag([i64; 2], [i64; 2]),
    /// By about 500 pixels.
    ScrollDown([i64; 2]),
}

/// All in one reply.
pub fn moves(dialect: &str, moves: &[Move]) -> Reply {
    let moves = moves.iter().copied();
    match dialect {
        "generic" => Reply::calls(&Vec::from_iter(moves.map(|it| match it {
            Move::Click([x, y]) => ("click", json!({"x": x, "y": y})),
            Move::Type(text) => ("type", json!({"text": text})),
            Move::Drag([x, y], [to_x, to_y]) => ("drag", json!({"x": x, "y": y, "to_x": to_x, "to_y": to_y})),
            Move::ScrollDown([x, y]) => ("scroll", json!({"x": x, "y": y, "direction": "down"})),
        }))),
        "anthropic" => claude_calls(&Vec::from_iter(moves.map(|it| match it {
            Move::Click(at) => ("left_click", json!({"coordinate": at})),
            Move::Type(text) => ("type", json!({"text": text})),
            Move::Drag(from, to) => ("left_click_drag", json!({"start_coordinate": from, "coordinate": to})),
            Move::ScrollDown(at) => {
                ("scroll", json!({"coordinate": at, "scroll_direction": "down", "scroll_amount": 5}))
            }
        }))),
        "openai" => gpt_calls(json!({"actions": Vec::from_iter(moves.map(|it| match it {
            Move::Click([x, y]) => json!({"type": "click", "button": "left", "x": x, "y": y}),
            Move::Type(text) => json!({"type": "type", "text": text}),
            Move::Drag(from, to) => json!({"type": "drag", "path": ([from, to].map(|[x, y]| json!({"x": x, "y": y})))}),
            Move::ScrollDown([x, y]) => json!({"type": "scroll", "x": x, "y": y, "scroll_x": 0, "scroll_y": 500}),
        }))})),
        "qwen" => qwen_calls(
            "Next.",
            &Vec::from_iter(moves.flat_map(|it| match it {
                Move::Click(at) => vec![json!({"action": "left_click", "coordinate": at})],
                Move::Type(text) => vec![json!({"action": "type", "text": text})],
                Move::Drag(from, to) => vec![
                    json!({"action": "mouse_move", "coordinate": from}),
                    json!({"action": "left_click_drag", "coordinate": to}),
                ],
                Move::ScrollDown(at) => vec![json!({"action": "scroll", "coordinate": at, "pixels": -500})],
            })),
        ),
        _ => {
            let point = |[x, y]: [i64; 2]| format!("'<point>{x} {y}</point>'");
            let written = moves.map(|it| match it {
                Move::Click(at) => format!("click(point={})", point(at)),
                Move::Type(text) => format!("type(content='{}')", text.replace('\'', "\\'")),
                Move::Drag(from, to) => format!("drag(start_point={}, end_point={})", point(from), point(to)),
                Move::ScrollDown(at) => format!("scroll(point={}, direction='down')", point(at)),
            });
            Reply::text(&format!("Thought: Next.\nAction: {}", Vec::from_iter(written).join("\n\n")))
        }
    }
}
