//! What comes before a session: the greeting, and the launch.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use emmy_dap_types::events::Event;
use emmy_dap_types::requests::{Command, LaunchRequestArguments};
use emmy_dap_types::responses::{ResponseBody, ThreadsResponse};
use emmy_dap_types::types::{Capabilities, OutputEventCategory};
use serde::Deserialize;

use super::breakpoints::Breakpoints;
use super::client::Client;
use super::session::{Session, Setup};
use crate::step::Run;

/// Breakpoints can be checked only after the launch, so the editor is asked for them then. One
/// that has not launched in this long is taken to be waiting for that question.
const WAIT_FOR_LAUNCH: Duration = Duration::from_millis(300);

/// The editor's launch configuration.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Configuration {
    pub program: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub stop_on_entry: bool,
    pub cwd: Option<PathBuf>,
    /// A file for the program to read as its standard input.
    pub stdin: Option<PathBuf>,
}

/// Serves one debugging session. `launch` runs the program, or says why it cannot.
pub fn serve(
    mut client: Client,
    mut launch: impl FnMut(&Configuration) -> Result<Run, String>,
) -> io::Result<()> {
    let (mut setup, mut has_asked) = (Setup::default(), false);
    let mut breakpoints = Breakpoints::default();
    while let Some(request) = client.receive()? {
        match request.parse() {
            Ok(Command::Initialize(arguments)) => {
                setup.counts_from_zero = arguments.lines_start_at1 == Some(false);
                client.respond(&request, Ok(ResponseBody::Initialize(capabilities())))?;
                has_asked = !client.is_coming("launch", WAIT_FOR_LAUNCH);
                if has_asked {
                    client.tell(Event::Initialized)?;
                }
            }
            Ok(Command::Launch(arguments)) => {
                setup.ignores_breakpoints = arguments.no_debug == Some(true);
                let launched = configuration(arguments).and_then(|configuration| {
                    setup.stops_on_entry = configuration.stop_on_entry;
                    launch(&configuration)
                });
                let run = match launched {
                    Ok(run) => run,
                    Err(why) => {
                        client.print(OutputEventCategory::Stderr, format!("{why}\n"))?;
                        client.respond(&request, Err(why))?;
                        continue;
                    }
                };
                client.respond(&request, Ok(ResponseBody::Launch))?;
                if !has_asked {
                    client.tell(Event::Initialized)?;
                }
                return Session::new(client, &run, breakpoints, setup).serve();
            }
            Ok(Command::ConfigurationDone) => {
                setup.is_configured = true;
                client.respond(&request, Ok(ResponseBody::ConfigurationDone))?;
            }
            Ok(Command::Threads) => {
                client.respond(&request, Ok(ResponseBody::Threads(ThreadsResponse::default())))?;
            }
            Ok(Command::Disconnect(_)) => {
                return client.respond(&request, Ok(ResponseBody::Disconnect));
            }
            Ok(command) => {
                let answer = breakpoints.answer(&command, None);
                client.respond(&request, answer.ok_or("launch a program first".into()))?;
            }
            Err(mistake) => client.respond(&request, Err(mistake))?,
        }
    }
    Ok(())
}

fn configuration(arguments: LaunchRequestArguments) -> Result<Configuration, String> {
    serde_json::from_value(arguments.additional_data.unwrap_or_default())
        .map_err(|cause| format!("the launch configuration is faulty: {cause}"))
}

fn capabilities() -> Capabilities {
    const YES: Option<bool> = Some(true);
    Capabilities {
        supports_configuration_done_request: YES,
        supports_function_breakpoints: YES,
        supports_conditional_breakpoints: YES,
        supports_data_breakpoints: YES,
        supports_instruction_breakpoints: YES,
        supports_evaluate_for_hovers: YES,
        supports_step_back: YES,
        supports_stepping_granularity: YES,
        supports_disassemble_request: YES,
        supports_delayed_stack_trace_loading: YES,
        ..Capabilities::default()
    }
}
