//! Reads a block that is still being typed, for an editor's questions.

use super::Parsed;
use super::body::BodyParser;
use crate::TokenKind::*;
use crate::ast::ExprId;

/// Broken statements in one body. The blocks inside each are read again, so without a limit nesting would cost dearly.
const MAX_GAPS: usize = 200;

impl BodyParser<'_> {
    /// The statements up to the closing brace. A broken one is left out, up to its line's end or its first block.
    pub fn statements_with_gaps(&mut self) -> Parsed<Vec<ExprId>> {
        let mut statements = Vec::new();
        while !self.eat(CloseBrace) && self.kind() != End {
            let start = self.at;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(error) if self.warnings.len() >= MAX_GAPS => return Err(error),
                Err(error) => {
                    self.warnings.push(error);
                    self.at = start + 1;
                    while !self.token().starts_line
                        && !matches!(self.kind(), OpenBrace | CloseBrace | End)
                    {
                        self.next();
                    }
                }
            }
        }
        Ok(statements)
    }
}
