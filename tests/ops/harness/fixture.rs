//! Reads what scripts/oracle/graph_fixture.py writes.

use super::array::Array;
use baretensor::DType;
use serde_json::Value;

pub struct Fixture {
    pub records: Vec<Value>,
    values: Vec<u8>,
}

/// The items of a list that may have been left out.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn size(number: &Value) -> usize {
    number.as_u64().unwrap() as usize
}

pub fn float(number: &Value) -> f32 {
    number.as_f64().unwrap() as f32
}

pub fn text(string: &Value) -> String {
    string.as_str().unwrap().to_owned()
}

impl Fixture {
    pub fn read(name: &str) -> Self {
        let path = std::path::Path::new("tests/fixtures").join(name);
        let lines = std::fs::read_to_string(path.with_extension("jsonl")).unwrap();
        Self {
            records: lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
            values: std::fs::read(path.with_extension("bin")).unwrap(),
        }
    }

    pub fn array(&self, tensor: &Value) -> Array {
        let mut dtypes = (1..).map_while(|code| DType::from_code(code).ok());
        let dtype = dtypes.find(|dtype| tensor[0] == dtype.name()).unwrap();
        let shape: Vec<_> = items(&tensor[1]).iter().map(size).collect();
        let bytes =
            self.values[size(&tensor[2])..][..shape.iter().product::<usize>() * dtype.size()].to_vec();
        Array { dtype, shape, bytes }
    }

    pub fn arrays(&self, list: &Value) -> Vec<Array> {
        items(list).iter().map(|tensor| self.array(tensor)).collect()
    }
}
