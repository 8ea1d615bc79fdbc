//! `nurl lsp`: a language server on standard input and output.
//!
//! It keeps nothing but the open buffers and the last diagnostics. Each question reads the program's declarations anew
//! and types only the function at the cursor, so no answer is ever stale.

mod completion;
mod diagnostics;
mod document;
mod findings;
mod mend;
mod navigation;
mod positions;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{self as lsp, Notification as _, Request as _};
use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Request, Response};
use nurl_driver::BuildOptions;
use serde_json::{Value, json};

use self::diagnostics::Diagnostics;
use self::workspace::Workspace;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the editor broke the protocol: {0}")]
    Protocol(#[from] ProtocolError),
    #[error("cannot talk to the editor: {0}")]
    Io(#[from] std::io::Error),
}

/// Gives whether the editor asked for the end.
pub fn serve(options: BuildOptions) -> Result<bool, Error> {
    let (connection, threads) = Connection::stdio();
    let was_asked = converse(connection, options);
    // Only the reader knows why it has stopped. After any other fault it still waits for input.
    if !was_asked.as_ref().is_err_and(|fault| !fault.channel_is_disconnected()) {
        threads.join()?;
    }
    match was_asked {
        Err(fault) if fault.channel_is_disconnected() => Ok(false),
        other => Ok(other?),
    }
}

fn converse(connection: Connection, options: BuildOptions) -> Result<bool, ProtocolError> {
    let (id, editor) = connection.initialize_start()?;
    // Imports are also tried from the working directory, which for a project is its root.
    if let Some(root) = editor["rootUri"].as_str() {
        let _ = std::env::set_current_dir(positions::path_of(root));
    }
    let server_info = json!({"name": "nurl", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(
        id,
        json!({"capabilities": capabilities(), "serverInfo": server_info}),
    )?;
    let sender = connection.sender.clone();
    let diagnostics = Diagnostics::start(move |params| {
        let method = lsp::PublishDiagnosticsNotification::METHOD.as_str().into();
        let _ = sender.send(Notification::new(method, params).into());
    });
    Server { workspace: Workspace::new(options), diagnostics, connection }.run()
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "completionProvider": {},
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": true,
        "inlayHintProvider": true,
    })
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    diagnostics: Diagnostics,
}

impl Server {
    fn run(&mut self) -> Result<bool, ProtocolError> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => {
                    return Ok(true);
                }
                Message::Request(request) => {
                    let response = self.respond(request);
                    let _ = self.connection.sender.send(response.into());
                }
                Message::Notification(notice) if notice.method == "exit" => break,
                Message::Notification(notice) => _ = self.take_notice(notice),
                Message::Response(_) => {}
            }
            // A burst of keystrokes is checked once.
            if self.connection.receiver.is_empty() {
                self.diagnostics.refresh(&mut self.workspace);
            }
        }
        Ok(false)
    }

    /// A notice that cannot be read has no one to be refused to.
    fn take_notice(
        &mut self,
        Notification { method, params }: Notification,
    ) -> serde_json::Result<()> {
        let (workspace, uri) =
            (&mut self.workspace, params["textDocument"]["uri"].as_str().map(positions::path_of));
        match (method.as_str(), uri) {
            ("textDocument/didOpen", Some(path)) => {
                workspace.open(path, serde_json::from_value(params)?)
            }
            ("textDocument/didChange", Some(path)) => {
                workspace.change(path, serde_json::from_value(params)?)
            }
            ("textDocument/didClose", Some(path)) => workspace.close(path),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => {
                workspace.reconsider()
            }
            _ => {}
        }
        Ok(())
    }

    /// A fault of the compiler's costs one answer.
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let (code, message) = match catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)))
        {
            Ok(Some(Ok(result))) => return Response::new_ok(id, result),
            Ok(Some(Err(cause))) => (ErrorCode::InvalidParams, cause.to_string()),
            Ok(None) => (ErrorCode::MethodNotFound, format!("nurl does not answer {method}")),
            Err(_) => (
                ErrorCode::InternalError,
                "internal compiler error; the server's log has it".into(),
            ),
        };
        Response::new_err(id, code as i32, message)
    }

    fn answer(&mut self, method: &str, params: Value) -> Option<serde_json::Result<Value>> {
        if method == lsp::CodeActionRequest::METHOD.as_str() {
            self.diagnostics.refresh(&mut self.workspace);
        }
        let Server { workspace, diagnostics, .. } = self;
        Some(match method {
            "textDocument/hover" => {
                typed::<lsp::HoverRequest>(params, |it| navigation::hover(workspace, it))
            }
            "textDocument/definition" => {
                typed::<lsp::DefinitionRequest>(params, |it| navigation::definition(workspace, it))
            }
            "textDocument/references" => {
                typed::<lsp::ReferencesRequest>(params, |it| navigation::references(workspace, it))
            }
            "textDocument/completion" => {
                typed::<lsp::CompletionRequest>(params, |it| completion::complete(workspace, it))
            }
            "textDocument/documentSymbol" => {
                typed::<lsp::DocumentSymbolRequest>(params, |it| document::symbols(workspace, it))
            }
            "textDocument/formatting" => typed::<lsp::DocumentFormattingRequest>(params, |it| {
                document::format(workspace, it)
            }),
            "textDocument/inlayHint" => {
                typed::<lsp::InlayHintRequest>(params, |it| document::hidden_copies(workspace, it))
            }
            "textDocument/codeAction" => {
                typed::<lsp::CodeActionRequest>(params, |it| Some(diagnostics.fixes(it)))
            }
            _ => return None,
        })
    }
}

fn typed<R: lsp::Request>(
    params: Value,
    answer: impl FnOnce(R::Params) -> R::Result,
) -> serde_json::Result<Value> {
    serde_json::to_value(answer(serde_json::from_value(params)?))
}
