//! `reach explain` and `reach matrix`.

use std::mem::ManuallyDrop;

use acc_reach::internal::{self as reach, Question, Result, Rows};

use super::args::{Explain, Matrix, MatrixFormat, PlainFormat};
use super::global::Global;
use super::output::{Exit, print, print_or_write};
use super::project;

fn rows(wants_all: bool) -> Rows {
    if wants_all { Rows::All } else { Rows::Enabled }
}

pub fn explain(global: &Global, args: &Explain) -> Result<Exit> {
    let project = project::load(global, global.policy()?, &args.input.specs)?;
    let route = project.policy.route(&args.route)?;
    let has_subject = route.is_listed_with_subject(args.with_subject)?;
    let explanation = reach::explain(&project, route, has_subject, args.tool.as_deref())?;
    print(&match args.format {
        PlainFormat::Json => reach::pretty(&explanation),
        PlainFormat::Human if args.tool.is_some() => explanation.details(),
        PlainFormat::Human => explanation.overview(rows(args.all)),
    })?;
    project::warn_of_errors(&project, [route], "the project");
    Ok(Exit::Fine)
}

pub fn matrix(global: &Global, args: &Matrix) -> Result<Exit> {
    let project = project::load(global, global.policy()?, &args.input.specs)?;
    project::protect_inputs(&project, args.output.as_deref())?;
    let mut question = match &args.select {
        Some(selector) => Question::about(&project, selector)?,
        None => Question::default(),
    };
    question.wants_unapproved = args.unapproved;
    question.wants_hidden = args.all;

    let matrix = ManuallyDrop::new(reach::matrix(&project, question)?);
    let page = match args.format {
        MatrixFormat::Human => matrix.terminal(rows(args.all)),
        MatrixFormat::Markdown => matrix.markdown(),
        MatrixFormat::Csv => matrix.csv(),
        MatrixFormat::Json => reach::pretty(&*matrix),
        MatrixFormat::Html => matrix.html(),
    };
    print_or_write(args.output.as_deref(), &page)?;
    project::warn_of_errors(&project, &project.policy.routes, "the project");
    Ok(Exit::Fine)
}
