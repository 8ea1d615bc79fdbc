//! Shows measurements as text, JSON, HTML and CI formats.

pub mod coverage;
pub mod faults;
pub mod memory;
pub mod perf;

pub mod attention;
pub mod ci;
pub mod doctor;
pub mod flame;
pub mod gate;
pub mod highlight;
pub mod history;
mod hot_spots;
pub mod html;
pub mod json;
pub mod plot;
pub mod report;
mod sources;
pub mod text;

pub use sources::{SourceFile, Sources};

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("cannot render the page: {0}")]
    Template(#[from] askama::Error),
    #[error("cannot draw the plot: {0}")]
    Plot(#[from] plotters::drawing::DrawingAreaErrorKind<std::io::Error>),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
