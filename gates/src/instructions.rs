//! The instruction gate: a budget, growth over the baseline, and the price of a split build.

use nurl_wb_measure::Target;
use nurl_wb_measure::perf::{self, CountOptions, SplitOptions};
use nurl_wb_model::perf::{Count, growth_findings};
use nurl_wb_model::{Check, Measurement, Outcome, Verdict, units};

use crate::baseline::Instructions;
use crate::config::{InstructionGate, Parsed, TargetConfig};
use crate::judge::{Growth, Unjudged};

const NO_DEBUG_INFO: &str = "\nWith debug info, in the baseline too, your own function and line would be named: \
                             compile with -g, or give Cargo CARGO_PROFILE_RELEASE_DEBUG=1.";

pub(crate) fn judge(
    config: &TargetConfig,
    target: &Target,
    gate: &InstructionGate,
    growth: &mut Growth,
) -> Result<(Check, Measurement), Unjudged> {
    let split = |limit: f64| {
        let comparison = perf::compare_split(
            target,
            &SplitOptions { counter: gate.counter, ..Default::default() },
        )?;
        let check = comparison.check(&config.name, "instructions", limit);
        let summary =
            format!("splitting costs {} (the limit is +{limit}%)", comparison.percent_text());
        Ok::<_, Unjudged>((Check { summary, ..check }, Measurement::from(comparison)))
    };
    let split = gate.max_split_penalty.map(|Parsed(limit)| split(limit.0)).transpose()?;
    let split = match split {
        Some(split) if gate.budget.is_none() && gate.max_growth.is_none() => return Ok(split),
        split => split,
    };

    let count = perf::count(target, &CountOptions { counter: gate.counter })?;
    let mut check = Check::new(
        &config.name,
        "instructions",
        Outcome::Pass,
        units::plural(count.instructions, "instruction"),
    );
    check.summary += &format!(" ({})", count.counter);
    if let Some(budget) = gate.budget {
        let within = count.instructions <= budget;
        check.outcome = Verdict::pass_if(within).into();
        check.summary += &format!(
            ", {} the budget of {}",
            if within { "within" } else { "over" },
            units::count(budget)
        );
    }
    match (gate.max_growth, growth) {
        (Some(Parsed(limit)), Growth::JudgeAgainst(baseline)) => {
            let what = format!("count by the {} counter", count.counter);
            let before = baseline
                .figure(config, &what, |figures| figures.instructions.get(count.counter.name()))?;
            judge_growth(&mut check, before, &count, limit.0);
        }
        (Some(_), Growth::RecordIn(baseline)) if check.outcome == Outcome::Pass => {
            baseline
                .figures_mut(config)
                .instructions
                .insert(count.counter.name().to_owned(), Instructions::of(&count));
        }
        _ => {}
    }

    let Some((split, comparison)) = split else { return Ok((check, count.into())) };
    let shown = if split.outcome > check.outcome { comparison } else { count.into() };
    check.outcome = check.outcome.max(split.outcome);
    check.summary += &format!("; {}", split.summary);
    check.findings.extend(split.findings);
    Ok((check, shown))
}

fn judge_growth(check: &mut Check, before: &Instructions, count: &Count, max_percent: f64) {
    let (change, percent) = count.change_from(before.total);
    check.summary += &match change {
        0 => ", as in the baseline".to_owned(),
        _ => format!(
            ", {} or {} on the baseline",
            units::signed_count(change),
            units::signed_percent(percent)
        ),
    };
    check.summary += &format!(" (the limit is +{max_percent}%)");
    if percent <= max_percent {
        return;
    }
    check.outcome = Outcome::Fail;
    let own = count.breakdown.own_functions();
    if own.is_empty() {
        check.summary += NO_DEBUG_INFO;
    }
    let own = before.own_code.as_ref().map(|before| before.grown(&own)).unwrap_or_default();
    let all = before.all.grown(&count.breakdown.functions);
    check.findings.extend(growth_findings(change.unsigned_abs(), own, all));
}
