//! The project's words as plain data.
//!
//! A **task** is a prompt, a start URL and perhaps a ground truth. An **attempt** is one agent's try at one
//! task. A **turn** is one model reply and the **actions** in it. An **observation** is what the agent is
//! shown of the page. A **run** is all attempts in one output folder. A **verdict** is the judge's word on
//! one attempt.

mod action;
mod bad_input;
mod digest;
mod dimension;
mod domain;
mod fault;
mod geometry;
mod message;
mod numbers;
mod outcome;
mod pattern;
mod plain_name;
mod pointing;
mod rerun;
mod stopwatch;
mod task;
mod task_code;
mod trace;
mod usage;
mod verdict;
mod words;

pub use action::{Action, Button, Click, Scroll, chord};
pub use bad_input::BadInput;
pub use digest::{digest, file_digest, short_digest};
pub use dimension::{Dimension, Ratings};
pub use domain::Domain;
pub use fault::Fault;
pub use geometry::{Point, Rect, Viewport};
pub use message::{AssistantMessage, Image, Message, NativeTool, Part, ToolCall, ToolResult, ToolSpec};
pub use numbers::{Decimal, number_in, parse_as_written, parse_unrounded};
pub use outcome::{
    AttemptTotals, Ending, ErrorCause, FinishReason, LostResource, RoleUsage, Step, TimeSplit, covered,
};
pub use pattern::pattern;
pub use plain_name::plain_name;
pub use pointing::PointTally;
pub use rerun::{Rerun, RerunReason};
pub use stopwatch::{PendingTime, Stopwatch};
pub use task::{Benchmark, StorageSource, Task, TaskId, as_text, site_host, without_login};
pub use task_code::{CheckResult, PageScript, TaskCheck, TaskCode, TaskCommand};
pub use trace::{AGENT_ROLE, CUT_OFF_RESULT, Event, EventKind, FilteredPart, PageLoad, rounded};
pub use usage::Usage;
pub use verdict::{Method, MethodChoice, Status, Verdict};
pub use words::{MASK, counted, printable, shell_word, shortened, some_of, spreadsheet_text};
