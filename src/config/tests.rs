use regex::Regex;
use serde_json::{Value, json};

use super::load::{parse, resolve};
use super::*;
use crate::types::BadInput;

const LOCAL: &str = "{model: m, base_url: 'http://localhost:1/v1'}";

fn read(text: &str, overrides: &[&str]) -> Result<Config, BadInput> {
    let overrides: Vec<_> = overrides.iter().map(|set| set.to_string()).collect();
    let lookup = |name: &str| (name == "STEPS").then(|| "7".into());
    resolve(parse(text).unwrap(), &overrides, &lookup)
}

fn config(text: &str, overrides: &[&str]) -> Config {
    read(text, overrides).unwrap()
}

fn as_json(config: &Config) -> Value {
    serde_json::to_value(config).unwrap()
}

#[test]
fn values_read_the_same_however_they_are_typed() {
    let plain = config("agent: {type: simple, max_steps: 7}\nimage: {use_image: false}", &[]);
    for text in [
        "agent: {type: Simple, max_steps: '7'}\nimage: {use_image: 'False'}",
        "agent: {type: SIMPLE, max_steps: 7.0, task_timeout_seconds: None}\nimage: {use_image: no}\nbrowser:",
        "agent: {type: '${KIND:-simple}', max_steps: '${STEPS}'}\nimage: {use_image: 0}",
        "agent:\n\u{a0}\u{a0}type:\u{a0}simple\n  max_steps: 7\nimage: {use_image: off}",
        r#"{"agent": {"type": "simple", "max_steps": 7}, "image": {"use_image": false}}"#,
    ] {
        assert_eq!(as_json(&config(text, &[])), as_json(&plain), "{text}");
    }
}

#[test]
fn text_keeps_its_spelling() {
    let config = config("llm: {model: 4.10, api_key: 007, extra_body: {n: 1, s: '1', t: '$${X}'}}", &[]);
    let llm = config.llm(LlmSection::Main).unwrap();
    assert_eq!((llm.model.as_str(), llm.api_key.as_ref().unwrap().expose()), ("4.10", "007"));
    assert_eq!(json!(llm.extra_body), json!({"n": 1, "s": "1", "t": "${X}"}));
}

#[test]
fn a_spelling_survives_aliases_merges_and_wide_characters() {
    for name in ["4.10", "1e3", "12e45678", "0x1F", "+1", "True", ".inf", "123456789012345678901234567890"] {
        let text = format!(
            "# é😀\nllm: &m {{extra_body: {{é: é}}, model: &n {name} }}\njudge_llm: {{<<: *m}}\nforge_llm:\n  model: *n # é"
        );
        let config = as_json(&config(&text, &[&format!("text_llm.model={name}")]));
        for section in ["llm", "judge_llm", "forge_llm", "text_llm"] {
            assert_eq!(config[section]["model"], name, "{section}");
        }
    }
}

#[test]
fn a_free_form_value_has_the_type_that_yaml_gives_it() {
    let text = "llm:\n  model: m\n  extra_body:\n    <<: [{a: 1, b: 1}, {b: 2, c: 2}]\n    a: 0\n    \
                list: [no, 007, 1_000, 0x10, 1.50, true, ~, !!str 5]\n    50256: -100\n    null: 1";
    let sent = json!(config(text, &[]).llm.unwrap().extra_body).to_string();
    let list = r#"["no","007","1_000",16,1.5,true,null,"5"]"#;
    assert_eq!(sent, format!(r#"{{"a":0,"list":{list},"50256":-100,"null":1,"b":1,"c":2}}"#));
}

#[test]
fn set_overrides_the_file_and_earlier_sets() {
    let sets = [
        "agent.max_steps=2",
        "agent.max_steps=3",
        "agent.command=[a, 'b c']",
        "browser.viewport.width=800",
        "llm.model=a: b #c",
        "llm.temperature=null",
    ];
    let config = as_json(&config("agent: {max_steps: 1}\nllm: {temperature: 1}", &sets));
    assert_eq!(config["agent"]["max_steps"], 3);
    assert_eq!(config["agent"]["command"], json!(["a", "b c"]));
    assert_eq!(config["browser"]["viewport"], json!({"width": 800, "height": 1100}));
    assert_eq!(json!([config["llm"]["model"], config["llm"]["temperature"]]), json!(["a: b #c", null]));
}

#[test]
fn every_bad_value_is_named_at_once() {
    let text = "llm: {model: m, base_url: 'localhost:1', price: {input: 1}}\n\
                agent: {type: fast, max_steps: 0, llm_timeout_seconds: .nan, prompt_dir: '${NOPE}'}\n\
                browser: {timezone: Mars/Base, start_time: soon, allow: ['localhost:1/app']}\npipeline: 4";
    let problems = read(text, &["oops"]).unwrap_err().to_string();
    for expected in [
        "--set oops: write it as section.key=value",
        "llm.base_url must be a URL",
        "llm.price also needs `output`",
        "agent.type must be one of full, simple",
        "agent.max_steps must be a whole number from 1",
        "agent.llm_timeout_seconds must be a number",
        "agent.prompt_dir names the environment variable NOPE",
        "browser.start_time must be a date",
        "browser.allow must list origins",
        "pipeline must be a mapping",
    ] {
        assert!(problems.contains(expected), "{expected:?} is not in {problems}");
    }
}

#[test]
fn an_unknown_key_is_an_error_that_names_the_nearest() {
    let text = "llm: {model: m, baseurl: x}\nagent: {max_step: 3, use_image: false}\npipline: {}";
    let problems = read(text, &["image.use_images=false"]).unwrap_err().problems;
    let meant: Vec<_> = problems.iter().filter_map(|problem| problem.rsplit('`').nth(1)).collect();
    assert_eq!(meant, ["llm.base_url", "agent.max_steps", "image.use_image", "pipeline", "image.use_image"]);
}

#[test]
fn a_blank_address_is_an_error() {
    for (address, set) in [
        ("", "llm.seed=1"),
        ("' '", "llm.seed=1"),
        ("${NOPE:-}", "llm.seed=1"),
        ("http://a", "llm.base_url="),
    ] {
        let problem =
            read(&format!("llm:\n  model: m\n  base_url: {address}"), &[set]).unwrap_err().to_string();
        assert!(problem.contains("llm.base_url is blank"), "{address}: {problem}");
    }
    assert_eq!(config(&format!("llm: {LOCAL}"), &["llm.base_url=null"]).llm.unwrap().base_url, None);
    assert!(!config("judge_llm:\n  model:\n  base_url:\n  api_key:", &[]).has_llm(LlmSection::Judge));
}

#[test]
fn allowed_origins_are_read_as_people_type_them() {
    let config =
        config("browser: {allow: ['LocalHost:8080', 'https://wiki.lan:443/', 'http://[::1]:1']}", &[]);
    assert_eq!(config.browser.allow, ["http://localhost:8080", "https://wiki.lan", "http://[::1]:1"]);
}

#[test]
fn a_model_that_is_not_ready_fails_only_its_own_users() {
    let lacks = |judge: &str| {
        let config = config(&format!("llm: {LOCAL}\njudge_llm: {judge}"), &[]);
        assert!(config.llm(LlmSection::Main).is_ok());
        (config.has_llm(LlmSection::Judge), config.llm(LlmSection::Judge).unwrap_err().to_string())
    };
    for (judge, is_set, cause) in [
        ("{model: m, api_key: your-judge-api-key-here}", false, "judge_llm.api_key is still the placeholder"),
        ("{model: m, api_key: '${NOPE}'}", true, "environment variable NOPE"),
        ("{model: m, base_url: 'https://example.com/v1'}", true, "judge_llm.api_key is not set"),
        ("{max_tokens: 512}", false, "no model is set"),
    ] {
        let (has, problem) = lacks(judge);
        assert!(has == is_set && problem.contains(cause), "{judge}: {has}, {problem}");
    }
}

#[test]
fn an_unset_model_falls_back_to_its_nearest() {
    use LlmSection::*;
    let in_use = |set: &[LlmSection]| {
        let lines: Vec<_> = set.iter().map(|section| format!("{}: {LOCAL}", section.key())).collect();
        let config = config(&lines.join("\n"), &[]);
        [Judge, Forge, Text, Secondary, SecondaryText].map(|section| config.llm_in_use(section))
    };
    assert_eq!(in_use(&[]), [Judge, Main, Main, Main, Main]);
    assert_eq!(in_use(&[Main, Text]), [Judge, Main, Text, Main, Text]);
    assert_eq!(in_use(&[Main, Text, Secondary, Forge]), [Judge, Forge, Text, Secondary, Secondary]);
}

#[test]
fn only_the_judge_has_a_default_temperature() {
    let config = as_json(&config(&format!("llm: &m {LOCAL}\njudge_llm: {{<<: *m, model: j}}"), &[]));
    assert_eq!(json!([config["llm"]["temperature"], config["judge_llm"]["temperature"]]), json!([null, 0.0]));
    assert_eq!(config["judge_llm"]["base_url"], config["llm"]["base_url"]);
}

#[test]
fn webvoyager_has_its_published_settings_where_the_user_has_none() {
    let chosen = |sets: &[&str]| {
        let c = as_json(&config(&format!("llm: {LOCAL}\nagent: {{type: WebVoyager}}"), sets));
        let (llm, side) = (&c["llm"], &c["browser"]["viewport"]);
        let (steps, images) = (&c["agent"]["max_steps"], &c["image"]["max_images_per_turn"]);
        json!([steps, images, side["width"], side["height"], llm["temperature"], llm["seed"]])
    };
    assert_eq!(chosen(&[]), json!([15, 3, 1024, 768, 1.0, 42]));
    let own = ["agent.max_steps=50", "browser.viewport.width=1280", "llm.seed=null"];
    assert_eq!(chosen(&own), json!([50, 3, 1280, 768, 1.0, null]));
    assert_eq!(chosen(&["agent.type=full"]), json!([50, null, 1280, 1100, null, null]));
}

#[test]
fn secrets_are_redacted_and_ordinary_words_are_not() {
    let text = "llm: {model: m, api_key: sk-unit/0123456789, extra_headers: {Authorization: Bearer tok-abcdef}}\n\
                judge_llm: {model: m, api_key: EMPTY}\nbrowser: {proxy: 'http://me:pw@proxy:1'}";
    let config = config(text, &[]);
    assert_eq!(
        redact(r"sk-unit/0123456789 sk-unit\/0123456789 tok-abcdef http://me:pw@proxy EMPTY pw"),
        "[redacted] [redacted] [redacted] http://me:[redacted]@proxy EMPTY pw"
    );
    assert!(!format!("{config:?} {}", as_json(&config)).contains("0123456789"));
}

#[test]
fn a_slip_in_the_syntax_is_named() {
    for (text, remedy) in [
        ("llm:\n\tmodel: m", "not tabs"),
        ("```yaml\nllm:\n```", "remove the ```"),
        ("a: 1\na: 2", "duplicate key `a`"),
        ("1: a\n'1': b", "duplicate key `1`"),
    ] {
        assert!(parse(text).unwrap_err().contains(remedy), "{text}");
    }
}

#[test]
fn a_syntax_error_gives_its_line_and_no_value() {
    for value in
        ["!hunter2", "*hunter2", "hunter2: x", "'hunter2' x", "@hunter2", "!!int hunter2", "{<<: hunter2}"]
    {
        let problem = parse(&format!("llm:\n  model: m\n  api_key: {value}\n")).unwrap_err();
        assert!(problem.contains("line 3") && !problem.contains("hunter2"), "{value}: {problem}");
    }
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// Each is small as text, and too deep or too large as a tree.
fn values_past_the_limits() -> Vec<String> {
    let doubling = |first: &str, next: &dyn Fn(String) -> String| {
        let rest = (1..25).map(|n| format!("&a{n} {}, ", next(format!("*a{}", n - 1))));
        format!("[&a0 {first}, {}]", rest.collect::<String>())
    };
    let repeated = |value: String, item: &str| format!("[&a {value}, {}]", item.repeat(10_000));
    let wide_map = format!("{{{}}}", (0..2000).map(|n| format!("k{n}: 1, ")).collect::<String>());
    vec![
        nested(40),
        "[".repeat(100_000),
        "{a: ".repeat(20_000),
        "[']',".repeat(20_000),
        format!("[&a {}, {}*a{}]", nested(20), "[".repeat(20), "]".repeat(20)),
        format!("[{}]", "1,".repeat(100_001)),
        doubling("x", &|last| format!("[{last}, {last}]")),
        doubling("{}", &|last| format!("{{a: {last}, b: {last}}}")),
        doubling("{a: 1}", &|last| format!("{{<<: [{last}, {last}]}}")),
        repeated("x".repeat(50_000), "*a,"),
        repeated(format!("0.{}", "1".repeat(50_000)), "*a,"),
        repeated(format!("\"{}\"", "\\n".repeat(25_000)), "*a,"),
        repeated(wide_map, "{<<: *a},"),
    ]
}

#[test]
fn a_file_past_the_limits_is_refused() {
    let aliases = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect::<String>();
    let others = [
        "[".repeat(100_000),
        format!("a0: &a0 x\n{aliases}"),
        format!("a:\n{}x", "- ".repeat(100_000)),
        format!("? {}\n: 1", "k".repeat(100_000)),
    ];
    for text in values_past_the_limits().iter().map(|value| format!("a: {value}")).chain(others) {
        let problem = parse(&text).map(drop).unwrap_err();
        assert!(problem.contains("the limit is"), "{text:.40}: {problem:.200}");
    }
}

#[test]
fn a_set_past_the_limits_is_refused() {
    for value in values_past_the_limits() {
        let problem = read("", &[&format!("llm.extra_body.a={value}")]).map(drop).unwrap_err().to_string();
        assert!(
            problem.starts_with("--set llm.extra_body.a:") && problem.contains("the limit is"),
            "{value:.40}"
        );
    }
}

#[test]
fn a_file_at_the_limits_is_read() {
    assert!(parse(&format!("a: {}", nested(31))).is_ok() && parse(&format!("a: {}", nested(32))).is_err());
    assert!(parse(&format!("a: &a 1\nb: [{}]", "*a,".repeat(99_000))).is_ok());
}

/// Sections, and the settings that the other models share with `llm`, are left out.
fn settings() -> Vec<String> {
    let keys = schema::known_keys();
    let is_section = |key: &String| keys.iter().any(|other| other.starts_with(&format!("{key}.")));
    keys.iter()
        .filter(|key| key.ends_with("_llm") || !is_section(key) && !key.contains("_llm."))
        .cloned()
        .collect()
}

#[test]
fn the_example_has_every_setting_with_its_default() {
    let commented_out = Regex::new(r"(?m)^( *)# ([a-z_]+: )").unwrap();
    let filled = EXAMPLE.replace("your-api-key-here", "EMPTY");
    let everything = commented_out.replace_all(&filled, "$1$2");
    config(&everything, &[]);
    let tree: Value = serde_saphyr::from_str(&everything).unwrap();
    for key in settings() {
        let pointer = format!("/{}", key.replace('.', "/"));
        assert!(tree.pointer(&pointer).is_some(), "config.example.yaml lacks {key}");
    }
    let defaults: Vec<_> = everything.lines().filter(|line| !line.contains("# Unset")).collect();
    assert_eq!(as_json(&config(&defaults.join("\n"), &[])), as_json(&config(&filled, &[])));
}

#[test]
fn the_manual_has_every_setting() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md")).unwrap();
    for key in settings() {
        assert!(page.contains(&format!("`{key}`")), "docs/settings.md lacks {key}");
    }
}
