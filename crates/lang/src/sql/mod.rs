//! ksqlDB's statements, and the expressions that native queries share with them.

#![allow(dead_code, unused_imports)]

mod bind;
mod syntax;

use tideline_expr::{Expr, Field};
use tideline_model::{Aggregate, Diagnostic, Scenario, Span, Token};

use self::bind::{Allows, Binder, Names, UserFunction};
use self::syntax::{Cursor, Dialect, Name, distinct};

type Checked<T> = Result<T, Diagnostic>;

/// What a native expression can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    Record,
    /// `i`, the number of a generated record.
    Index,
}

/// What the SQL of one scenario has said so far.
#[derive(Default)]
pub struct Session {
    functions: Vec<UserFunction>,
    types: Vec<Field>,
}

impl Session {
    /// Reads a native expression.
    pub fn expression(&self, text: &str, span: Span, reads: Reads, tokens: &mut Vec<Token>) -> Checked<Expr> {
        let names = if reads == Reads::Index { Names::Index } else { Names::Record };
        let node =
            self.native(text, span, tokens, "an operator or the end of the line", Cursor::expression)?;
        let mut binder = Binder::new(Dialect::Native, &self.functions, names);
        Ok(binder.enter("an expression outside `aggregate`", Allows::Scalars).bind(&node)?.expr)
    }

    /// Reads a list such as `n=count(*), sum(value)`. An aggregate without a name takes its function's.
    pub fn aggregates(&self, text: &str, span: Span, tokens: &mut Vec<Token>) -> Checked<Vec<Aggregate>> {
        let entries = self.native(text, span, tokens, "`,` or the end of the line", |cursor| {
            cursor.list(Cursor::named_expression)
        })?;
        let mut binder = Binder::new(Dialect::Native, &self.functions, Names::Record);
        let aggregates = entries.into_iter().map(|(name, node)| binder.native_aggregate(name, &node));
        let aggregates = aggregates.collect::<Checked<Vec<_>>>()?;
        let names: Vec<_> =
            aggregates.iter().map(|one| Name { text: one.name.clone(), span: one.span }).collect();
        distinct(&names).map(|()| aggregates)
    }

    fn native<'a, T>(
        &'a self,
        text: &'a str,
        span: Span,
        tokens: &mut Vec<Token>,
        may_follow: &str,
        read: impl FnOnce(&mut Cursor<'a>) -> Checked<T>,
    ) -> Checked<T> {
        let mut cursor =
            Cursor::new(&text[..span.end as usize], span.start as usize, Dialect::Native, &self.types);
        let outcome = read(&mut cursor).and_then(|read| cursor.expect_end(may_follow).map(|()| read));
        cursor.finish(tokens);
        outcome
    }

    /// Reads the statement at byte `at`, if there is one, and gives the byte after it.
    pub fn statement(
        &mut self,
        text: &str,
        at: usize,
        tokens: &mut Vec<Token>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<usize> {
        let word = text[at..].split(|c: char| !c.is_ascii_alphabetic()).next()?.to_uppercase();
        ["CREATE", "INSERT", "SELECT", "SET", "SHOW", "DESCRIBE"].contains(&&*word).then(|| {
            let cursor = Cursor::new(text, at, Dialect::Sql, &self.types);
            diagnostics.push(Diagnostic::error(cursor.span(), "ksqlDB statements are not supported"));
            cursor.finish(tokens)
        })
    }

    pub fn lower(&mut self, _: &mut Scenario, _: &mut [Diagnostic]) {}
}
