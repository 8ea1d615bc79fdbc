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

fn names(stack: &[Frame]) -> Vec<&str> {
    stack.iter().map(|frame| frame.function.as_str()).collect()
}

/// The weight of the stacks whose outermost functions are these, given innermost first.
fn called_as(samples: &Samples, path: &[&str]) -> u64 {
    samples.iter().filter(|(stack, _)| names(stack).ends_with(path)).map(|s| s.1).sum()
}

fn path(tree: &CallTree, id: CallId) -> Vec<&str> {
    let calls = std::iter::successors(Some(id), |&id| tree.call(id).parent);
    calls.map(|id| tree.name(tree.call(id).function)).collect()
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
    fn own_functions_are_charged_with_the_frames_inside_them(samples in samples()) {
        let is_own = |frame: &Frame| frame.function.as_str() < "c";
        let own_frames = |(stack, weight): &(Vec<Frame>, u64)| (stack.iter().filter(|frame| is_own(frame)).cloned().collect(), *weight);
        let own: Samples = samples.iter().map(own_frames).collect();
        let functions = profile(&samples).own_functions(|file| file < "c");
        prop_assert_eq!(functions.iter().map(|cost| cost.own).sum::<u64>(), own_and_total(&own, is_own).1);
        for cost in &functions {
            prop_assert_eq!((cost.own, cost.total), own_and_total(&own, |frame| frame.function == cost.name));
        }
        let mut of_tree = profile(&samples).own_code(|file| file < "c").functions();
        of_tree.retain(|cost| cost.name != Frame::UNKNOWN_FUNCTION);
        prop_assert_eq!(functions, of_tree);
    }

    #[test]
    fn a_diff_accounts_for_the_whole_change(base in samples(), head in samples()) {
        let changes = FunctionChange::between(&profile(&base).functions(), &profile(&head).functions());
        let change = profile(&head).total() as i64 - profile(&base).total() as i64;
        prop_assert_eq!(changes.iter().map(FunctionChange::self_change).sum::<i64>(), change);
        for change in changes {
            prop_assert_eq!((change.base_self, change.base_total), own_and_total(&base, |frame| frame.function == change.name));
            prop_assert_eq!((change.head_self, change.head_total), own_and_total(&head, |frame| frame.function == change.name));
        }
    }

    #[test]
    fn a_call_tree_holds_each_stack_of_names_from_either_end(samples in samples()) {
        let tree = CallTree::new(&profile(&samples));
        prop_assert_eq!(tree.total(), own_and_total(&samples, |_| true).1);
        let mut reached = tree.children(None).len();
        for id in tree.ids() {
            prop_assert_eq!(tree.call(id).total, called_as(&samples, &path(&tree, id)));
            let children = tree.children(Some(id));
            prop_assert!(children.iter().all(|&child| tree.call(child).parent == Some(id)));
            prop_assert!(children.is_sorted_by_key(|&child| std::cmp::Reverse(tree.call(child).total)));
            prop_assert_eq!(tree.place(id).unwrap().0, format!("{}.c", tree.name(tree.call(id).function)));
            reached += children.len();
        }
        prop_assert_eq!(reached, tree.len());

        let mut rows: Vec<_> = tree.bottom_up().into_iter().map(|row| (Vec::new(), row)).collect();
        prop_assert_eq!(rows.iter().map(|(_, row)| row.weight).sum::<u64>(), tree.total());
        while let Some((mut callees, row)) = rows.pop() {
            callees.push(tree.name(row.function));
            let ends_so = samples.iter().filter(|(stack, _)| names(stack).starts_with(&callees));
            prop_assert_eq!(row.weight, ends_so.clone().map(|s| s.1).sum::<u64>());
            prop_assert_eq!(row.has_callers(&tree), ends_so.clone().any(|s| s.0.len() > callees.len()));
            rows.extend(tree.callers(&row).into_iter().map(|caller| (callees.clone(), caller)));
        }
        let within = tree.weight_within(|function| tree.name(function) < "c");
        prop_assert_eq!(within, own_and_total(&samples, |frame| frame.function.as_str() < "c").1);
    }

    #[test]
    fn a_tree_of_change_has_both_sides_of_each_stack(base in samples(), head in samples()) {
        let tree = CallTree::of_change(&profile(&base), &profile(&head));
        for id in tree.ids() {
            let (before, after) = (called_as(&base, &path(&tree, id)), called_as(&head, &path(&tree, id)));
            prop_assert_eq!(tree.change(id), Some(Change { before, after }));
            prop_assert!(tree.call(id).total >= before.max(after));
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
