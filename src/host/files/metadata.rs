//! A file's free text, and the ties that it states.
//!
//! `safetensors.torch.save_model` stores a shared weight once. Each of its other names becomes a key of the metadata,
//! whose value is the name that was kept.

use super::encoded::dense_bytes;
use super::identity;
use crate::Tensor;
use std::collections::{BTreeMap, HashMap};
use std::string::String;

/// safetensors' `__metadata__`.
pub type Metadata = BTreeMap<String, String>;

/// The tensors that the metadata ties to another and that still equal it, each with that other's name. No tensor that
/// is named as the other is tied itself.
pub fn ties<'m, 't>(
    metadata: &'m Metadata,
    tensors: impl IntoIterator<Item = (&'t str, Tensor<'t>)>,
) -> BTreeMap<&'m str, &'m str> {
    let tensors: HashMap<&str, Tensor> = tensors.into_iter().collect();
    let holds = |&(name, kept): &(&str, &str)| match (tensors.get(name), tensors.get(kept)) {
        (Some(a), Some(b)) => {
            !metadata.get(kept).is_some_and(|next| tensors.contains_key(next.as_str())) && are_equal(a, b)
        }
        _ => false,
    };
    metadata.iter().map(|(name, kept)| (name.as_str(), kept.as_str())).filter(holds).collect()
}

fn are_equal(a: &Tensor, b: &Tensor) -> bool {
    let are_alike = a.descriptor().dtype() == b.descriptor().dtype() && a.shape() == b.shape();
    identity(a) == identity(b)
        || (are_alike && dense_bytes(*a).is_some_and(|bytes| Some(bytes) == dense_bytes(*b)))
}
