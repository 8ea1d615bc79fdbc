//! The ways to run a target.

use std::str::FromStr;

use nurl_wb_model::Measurement;
use nurl_wb_model::report::Topic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Everything,
    Gates,
    /// The run, the sanitizers and the leak check.
    Faults,
    One(Topic),
    Samples,
}

impl Mode {
    pub const ALL: [Mode; 11] = [
        Mode::Everything,
        Mode::Gates,
        Mode::Faults,
        Mode::One(Topic::Crash),
        Mode::One(Topic::Sanitize),
        Mode::One(Topic::LeakGate),
        Mode::One(Topic::Coverage),
        Mode::One(Topic::Count),
        Mode::Samples,
        Mode::One(Topic::Compare),
        Mode::One(Topic::Mem),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Mode::Everything => "all",
            Mode::Gates => "gate",
            Mode::Faults => "faults",
            Mode::One(topic) => topic.name(),
            Mode::Samples => "record",
        }
    }

    /// Whether its job takes this measurement.
    pub fn includes(self, topic: Topic) -> bool {
        match self {
            Mode::Everything => true,
            Mode::Faults => matches!(topic, Topic::Crash | Topic::Sanitize | Topic::LeakGate),
            Mode::One(own) => own == topic,
            Mode::Gates | Mode::Samples => false,
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Mode::Everything => "Everything",
            Mode::Gates => "Gates",
            Mode::Faults => "Faults",
            Mode::One(topic) => topic.title(),
            Mode::Samples => "CPU time",
        }
    }

    pub(crate) fn key(self) -> &'static str {
        self.key_and_purpose().0
    }

    pub(crate) fn purpose(self) -> &'static str {
        self.key_and_purpose().1
    }

    fn key_and_purpose(self) -> (&'static str, &'static str) {
        match self {
            Mode::Everything => ("A", "Measure all that applies"),
            Mode::Gates => ("V", "Get the verdicts of nurl-wb.toml"),
            Mode::Faults => ("F", "Find crashes, misuse and leaks"),
            Mode::One(Topic::Crash) => ("R", "Run it, and explain a crash"),
            Mode::One(Topic::Sanitize) => ("S", "Run it under the sanitizers"),
            Mode::One(Topic::LeakGate) => ("L", "Find what it leaks"),
            Mode::One(Topic::Coverage) => ("C", "See which lines and branches run"),
            Mode::One(Topic::Count) => ("P", "Count instructions by stack"),
            Mode::Samples => ("T", "Sample where the time goes"),
            Mode::One(Topic::Compare) => ("D", "Compare split and unsplit builds"),
            Mode::One(Topic::Mem) => ("M", "Follow the RSS and the heap"),
        }
    }

    pub(crate) fn of(measurement: &Measurement) -> Self {
        Mode::One(match measurement {
            Measurement::Record(_) => return Mode::Samples,
            Measurement::Crash(_) => Topic::Crash,
            Measurement::Sanitize(_) => Topic::Sanitize,
            Measurement::LeakGate(_) => Topic::LeakGate,
            Measurement::Coverage(_) => Topic::Coverage,
            Measurement::Count(_) => Topic::Count,
            Measurement::Compare(_) => Topic::Compare,
            Measurement::Mem(_) | Measurement::MemGate(_) => Topic::Mem,
        })
    }
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Mode::ALL.into_iter().find(|mode| mode.name() == name).ok_or("no such measurement")
    }
}
