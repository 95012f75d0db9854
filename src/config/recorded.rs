//! The settings for a replay. A run can come from anyone, so its record decides only how pages look and behave.
//! What the browser may read, run or reach on this machine is the user's alone to say.

use serde_json::{Value, json};

use super::load::{parse, resolve};
use super::{AgentSettings, BrowserSettings, Config, NetworkMode, PipelineSettings};
use crate::types::BadInput;

/// These list what is trusted, so that a new setting is withheld unless someone decides otherwise.
const TRUSTED: [(&str, &str); 4] = [
    ("agent", "type interface max_steps fix_box_color dialect variant coordinates"),
    ("image", "use_image set_of_marks resize_width max_height viewport_expansion"),
    ("browser", "viewport locale timezone settle_timer_ms settle_max_ms clock start_time seed user_agent"),
    ("pipeline", "seed"),
];

/// Whether `section.key=value` sets something that a replay takes from the run.
pub fn is_taken_from_record(assignment: &str) -> bool {
    let mut path = assignment.split(['.', '=']).map(str::trim);
    path.next().zip(path.next()).is_some_and(|(section, key)| is_trusted(section, key))
}

fn is_trusted(section: &str, key: &str) -> bool {
    TRUSTED.iter().any(|(name, keys)| *name == section && keys.split(' ').any(|trusted| trusted == key))
}

/// The trusted ones of the `recorded` settings, with the rest from the user's `own`. Also gives, as
/// `section.key=value`, each recorded setting that bears on pages and is not in effect.
pub fn with_recorded_settings(own: &Config, recorded: &Value) -> Result<(Config, Vec<String>), BadInput> {
    let run = trusted_part(recorded)?;
    let recorded_network = serde_json::from_value(recorded["browser"]["network"].clone()).ok();
    let browser = BrowserSettings {
        executable: own.browser.executable.clone(),
        headless: own.browser.headless,
        sandbox: own.browser.sandbox,
        args: own.browser.args.clone(),
        proxy: own.browser.proxy.clone(),
        network: own.browser.network.or(recorded_network.filter(|mode| *mode != NetworkMode::Open)),
        allow: own.browser.allow.clone(),
        storage_state: own.browser.storage_state.clone(),
        ..run.browser.clone()
    };
    let mut agent = run.agent.clone();
    // The network policy lets pages reach the search engine, even a local one.
    if own.agent.search_url != AgentSettings::default().search_url {
        agent.search_url.clone_from(&own.agent.search_url);
    }
    let pipeline = PipelineSettings { seed: run.pipeline.seed, ..own.pipeline.clone() };
    let config = Config { agent, browser, pipeline, pinned: own.pinned.for_replay(), ..run };
    let withheld = withheld(&config, recorded);
    Ok((config, withheld))
}

/// It is checked as a config file is, but no `${NAME}` in it may read this machine's environment.
fn trusted_part(recorded: &Value) -> Result<Config, BadInput> {
    let mut trusted = json!({});
    for (section, _) in TRUSTED {
        let settings = recorded[section].as_object().into_iter().flatten();
        for (key, value) in settings.filter(|(key, value)| is_trusted(section, key) && !value.is_null()) {
            trusted[section][key] = value.clone();
        }
    }
    let tree = parse(&trusted.to_string()).map_err(BadInput::new);
    tree.and_then(|tree| resolve(tree, &[], &|_| None)).map_err(|bad| {
        BadInput::new(format!("the settings in run.json cannot be used; restore the file. {bad}"))
    })
}

fn withheld(config: &Config, recorded: &Value) -> Vec<String> {
    let in_effect = json!({"agent": config.agent, "browser": config.browser});
    let browser = ["headless", "args", "network", "allow", "storage_state"].map(|key| ("browser", key));
    let search = config.agent.search_engine().map(|_| ("agent", "search_url"));
    let assignment = |(section, key): (&str, &str)| {
        let (was, is) = (&recorded[section][key], &in_effect[section][key]);
        // The user's copy of a sign-in lies elsewhere.
        let is_replaced = key == "storage_state" && !is.is_null();
        let was_set = !was.is_null() && *was != json!([]);
        (was_set && was != is && !is_replaced).then(|| format!("{section}.{key}={was}"))
    };
    browser.into_iter().chain(search).filter_map(assignment).collect()
}
