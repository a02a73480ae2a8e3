//! The cases of scripts/oracle/recurrent_layers.py.

use super::Arguments;
use baretensor::{Graph, Node};

pub fn record(graph: &mut Graph, x: &[Node], a: &Arguments) -> Node {
    let [kind, given, read] = [0, 1, 3].map(|position| a.0[position].as_str().unwrap());
    let optional = |name| given.split(' ').position(|other| other == name).map(|position| x[3 + position]);
    let [bias_ih, bias_hh, hidden, cell] = ["bias_ih", "bias_hh", "hidden", "cell"].map(optional);
    let (reverse, last_only) = (a.flag(2), matches!(read, "last" | "states"));
    let y = match kind {
        "lstm" => graph.lstm(x[0], x[1], x[2], bias_ih, bias_hh, hidden, cell, reverse, last_only),
        "gru" | "gru_reset_first" => {
            graph.gru(x[0], x[1], x[2], bias_ih, bias_hh, hidden, reverse, last_only, kind != "gru")
        }
        _ => graph.rnn(x[0], x[1], x[2], bias_ih, bias_hh, hidden, reverse, last_only, kind == "rnn_relu"),
    };
    if matches!(read, "sequence" | "last") {
        return y;
    }
    let states = [Some(graph.last_hidden(y)), (kind == "lstm").then(|| graph.last_cell(y))];
    let mut parts = if last_only { Vec::new() } else { vec![y] };
    parts.extend(states.into_iter().flatten().map(|state| {
        let units = graph.descriptor(state).map_or(0, |layout| layout.shape()[1]);
        // One window of them all is a new axis of length 1.
        graph.windows(state, 1, units, 1)
    }));
    graph.concat(&parts, 1)
}
