//! The data behind the charts that `shared/chart.js` has drawn. Only a solution reads it: agents get the pixels.

use serde::{Deserialize, Serialize};

use super::Episode;
use crate::browser::ScriptFailure;
use crate::types::Fault;

const SHOWN_CHARTS: &str = r#"[...document.querySelectorAll("canvas")].flatMap((canvas) => {
  const [chart, { top, height }] = [canvas[Symbol.for("chart")], canvas.getBoundingClientRect()];
  return chart && height > 0 && canvas.checkVisibility({ opacityProperty: true, visibilityProperty: true }) ? { ...chart, top, height } : [];
})"#;

#[derive(Debug, Clone, Deserialize)]
pub struct PageChart {
    pub title: String,
    pub rows: Vec<ChartRow>,
    /// By how much the eye may misread a value. It is 0 where the values are printed.
    pub tolerance: f64,
    /// The values of the grid lines. One that lies on a line is read exactly.
    pub ticks: Vec<f64>,
    /// In CSS pixels from the top of the viewport.
    pub top: f64,
    pub height: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChartRow {
    pub label: String,
    pub series: String,
    pub value: serde_json::Number,
}

impl Episode {
    /// Those of the page, in or out of the viewport. What only poses as a chart is none.
    pub async fn charts(&mut self) -> Result<Vec<PageChart>, Fault> {
        match Box::pin(self.session.ask_page(SHOWN_CHARTS, self.runner.limit)).await {
            Ok(charts) => Ok(serde_json::from_value(charts).unwrap_or_default()),
            Err(ScriptFailure::Browser(error)) => Err(error.into()),
            Err(ScriptFailure::Threw(_) | ScriptFailure::NoResult(_)) => Ok(Vec::new()),
        }
    }
}
