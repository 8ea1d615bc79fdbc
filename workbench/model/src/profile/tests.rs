//! Every sum is checked against the same sum taken straight from a list of stacks.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

type Samples = Vec<(Vec<Frame>, u64)>;

fn samples() -> impl Strategy<Value = Samples> {
    let frame =
        ("[a-d]", 1..3u32).prop_map(|(name, line)| Frame::at(&name, format!("{name}.c"), line));
    prop::collection::vec((prop::collection::vec(frame, 1..6), 1..100u64), 0..12)
}

fn profile(samples: &Samples) -> Profile {
    let mut builder = ProfileBuilder::new(Unit::Samples);
    for (stack, weight) in samples {
        builder.add_stack(stack, *weight);
    }
    builder.finish()
}

/// The weight of the stacks that end in a matching frame, and of those that hold one.
fn own_and_total(samples: &Samples, matches: impl Fn(&Frame) -> bool) -> (u64, u64) {
    let sum = |depth: usize| {
        samples
            .iter()
            .filter(|(stack, _)| stack.iter().take(depth).any(&matches))
            .map(|s| s.1)
            .sum()
    };
    (sum(1), sum(usize::MAX))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn functions_and_lines_count_recursion_once(samples in samples()) {
        let profile = profile(&samples);
        prop_assert_eq!(profile.functions().iter().map(|cost| cost.own).sum::<u64>(), samples.iter().map(|s| s.1).sum::<u64>());
        for cost in profile.functions() {
            prop_assert_eq!((cost.own, cost.total), own_and_total(&samples, |frame| frame.function == cost.name));
        }
        for cost in profile.lines() {
            prop_assert_eq!((cost.own, cost.total), own_and_total(&samples, |frame| frame.location() == Some((&cost.file, cost.line))));
        }
    }

    #[test]
    fn a_diff_shares_one_tree_and_accounts_for_the_whole_change(base in samples(), head in samples()) {
        let diff = ProfileDiff::new(&profile(&base), &profile(&head));
        prop_assert_eq!(diff.base.nodes().len(), diff.head.nodes().len());
        prop_assert!(diff.base.node_ids().all(|id| diff.base.stack(id).eq(diff.head.stack(id))));
        let change = profile(&head).total() as i64 - profile(&base).total() as i64;
        prop_assert_eq!(diff.functions().iter().map(FunctionChange::self_change).sum::<i64>(), change);
        for change in diff.functions() {
            prop_assert_eq!((change.base_self, change.base_total), own_and_total(&base, |frame| frame.function == change.name));
            prop_assert_eq!((change.head_self, change.head_total), own_and_total(&head, |frame| frame.function == change.name));
        }
    }

    #[test]
    fn json_round_trips(samples in samples()) {
        let profile = profile(&samples);
        prop_assert_eq!(serde_json::from_str::<Profile>(&serde_json::to_string(&profile).unwrap()).unwrap(), profile);
    }
}

#[test]
fn a_tree_that_is_no_tree_is_refused() {
    for nodes in ["[0,0,1,0]", "[null,1,1,0]", "[null,0,18446744073709551615,0]"] {
        let json = format!(r#"{{"unit":"bytes","frames":[{{"function":"f"}}],"nodes":[{nodes}]}}"#);
        assert!(
            serde_json::from_str::<Profile>(&json).unwrap_err().to_string().contains("profile"),
            "{nodes}"
        );
    }
}
