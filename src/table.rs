//! Columns for a terminal, aligned by display width so that wide scripts line up.

use unicode_width::UnicodeWidthStr;

use crate::text;

/// The spaces between two columns.
const GAP: usize = 2;

/// The first row is the heading.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut inert_rows: Vec<Vec<String>> = Vec::new();
    for row in rows {
        inert_rows.push(row.iter().map(|cell| text::inert(cell)).collect());
    }

    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut widths: Vec<usize> = vec![0; columns];
    for row in &inert_rows {
        for (cell, width) in row.iter().zip(&mut widths) {
            *width = cell.width().max(*width);
        }
    }

    let mut table = String::new();
    for row in &inert_rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(width - cell.width() + GAP);
        }
        table += line.trim_end();
        table.push('\n');
    }
    table
}

pub fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}
