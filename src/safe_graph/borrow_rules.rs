//! What safe Rust must refuse of a graph.

use crate::tensor::borrow_rules::refused;

refused! {
    a_graph_that_may_share_cannot_move: "E0277",
        "fn send(_: impl Send) {}",
        "send(Graph::exclusive(&mut [])?);",
        "send(Graph::new(&mut [])?);";
    a_graph_cannot_be_used_from_two_threads: "E0277",
        "fn send(_: impl Send) {} let mut g = Graph::exclusive(&mut [])?;",
        "send(&mut g);",
        "send(&g);";
    an_exclusive_graph_cannot_train_a_shared_tensor: "E0277",
        "let mut values = [0f32]; let tensor = TensorMut::from_slice(&mut values, &[1])?;
         let g = Graph::exclusive(&mut [])?;",
        "g.parameter(\"w\", tensor);",
        "g.parameter(\"w\", Parameter::new(tensor));";
    an_exclusive_graph_cannot_have_a_shared_state: "E0277",
        "let mut values = [0f32]; let tensor = TensorMut::from_slice(&mut values, &[1])?;
         let g = Graph::exclusive(&mut [])?;",
        "g.state(\"h\", tensor, false);",
        "g.state(\"h\", Parameter::new(tensor), false);";
    an_exclusive_graph_cannot_read_a_shared_tensor: "E0277",
        "let mut values = [0f32]; let tensor = TensorMut::from_slice(&mut values, &[1])?;
         let g = Graph::exclusive(&mut [])?;",
        "g.frozen(\"w\", tensor.view());",
        "g.frozen(\"w\", Parameter::new(tensor));";
    an_exclusive_graph_cannot_give_a_tensor_away: "E0599",
        "let g = Graph::exclusive(&mut [])?; let node = g.scalar(1.0);",
        "_ = g.into_shared().shared(node);",
        "_ = g.shared(node);";
    a_graph_cannot_move_while_it_lends_a_tensor: "E0505",
        "let g = Graph::exclusive(&mut [])?; let lent = g.tensor(g.scalar(1.0));",
        "_ = lent.is_ok(); drop(g);",
        "drop(g); _ = lent.is_ok();";
    a_graph_cannot_record_what_lives_less_long: "E0597",
        "let g: Graph<'static> = Graph::new(&mut [])?; let name = String::from(\"x\");",
        "g.input(g.name(&name), DType::F32, &[1]);",
        "g.input(&name, DType::F32, &[1]);";
    a_name_cannot_outlive_the_storage: "E0505",
        "let mut storage = Box::new(Aligned::<8>::new()); let name = Graph::new(&mut storage.0)?.name(7);",
        "assert_eq!(name, \"7\"); drop(storage);",
        "drop(storage); assert_eq!(name, \"7\");";
    an_expression_cannot_be_used_twice: "E0382",
        "let g = Graph::new(&mut [])?; let sum = g.scalar(1.0) + 2.0;",
        "let sum = g.node(sum); _ = g.node(sum * sum);",
        "_ = g.node(sum * sum);";
    a_writers_sink_cannot_record: "E0502",
        "let mut storage = Aligned::<NODE_BYTES>::new(); let mut g = Graph::new(&mut storage.0)?;
         g.input(\"x\", DType::F32, &[1]); let writer = format::ModelWriter::graph(&mut g)?;",
        "writer.stream(&mut |_| Ok(()))?; _ = g.scalar(1.0);",
        "writer.stream(&mut |_| Ok(_ = g.scalar(1.0)))?;";
}
