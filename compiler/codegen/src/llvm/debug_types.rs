//! DWARF for types, under their NURL names.

use nurl_sema::{Layout, Ty, TyKind};
use nurl_syntax::with_stack;

use super::Unit;
use super::metadata::{Node, list};
use crate::naming::{field_name, type_name};

impl Unit<'_> {
    /// `null` for `v`.
    pub fn debug_type(&mut self, ty: Ty) -> String {
        if ty.has_no_value() {
            return "null".into();
        }
        if let Some(known) = self.debug.types.get(&ty) {
            return known.to_string();
        }
        let node = self.metadata.reserve();
        self.debug.types.insert(ty, node);
        let contents = with_stack(|| self.describe_type(ty, node));
        self.metadata.define(node, format_args!("{contents}"));
        node.to_string()
    }

    fn describe_type(&mut self, ty: Ty, node: Node) -> String {
        let (types, name) = (&self.program.types, type_name(self.program, ty));
        let bits = 8 * types.size(ty);
        // Debuggers show a base type under C's name for it, but a typedef under its own.
        let basic = |encoding| {
            format!(
                "!DIDerivedType(tag: DW_TAG_typedef, name: \"{name}\", baseType: !DIBasicType(name: \"{name}\", size: {bits}, encoding: DW_ATE_{encoding}))"
            )
        };
        match types[ty] {
            TyKind::Bool => return basic("boolean"),
            TyKind::Int { signed, .. } => return basic(if signed { "signed" } else { "unsigned" }),
            TyKind::Float { .. } => return basic("float"),
            TyKind::Text => {
                let text =
                    pointer("!DIBasicType(name: \"char\", size: 8, encoding: DW_ATE_signed_char)");
                return format!(
                    "!DIDerivedType(tag: DW_TAG_typedef, name: \"s\", baseType: {text})"
                );
            }
            TyKind::Pointer(target) => return pointer(&self.debug_type(target)),
            TyKind::Vector { bits } => {
                let (word, count) = (self.debug_type(Ty::U64), bits / 64);
                return format!(
                    "!DICompositeType(tag: DW_TAG_array_type, baseType: {word}, size: {bits}, elements: !{{!DISubrange(count: {count})}})"
                );
            }
            TyKind::Enum(_) => {
                return structure(&name, bits, &self.enum_members(ty, &name, node), "");
            }
            _ => {}
        }
        let mut members = Vec::new();
        for (index, (field, &offset)) in types
            .fields(ty)
            .iter()
            .zip(&types.layout(ty).offsets)
            .enumerate()
            .filter(|(_, (field, _))| !field.ty.has_no_value())
        {
            let name = field_name(self.program, ty, index);
            // A debugger would print a pointer to bytes as text.
            let is_opaque = matches!(types[ty], TyKind::Closure { .. } | TyKind::Dyn(_));
            members.push(member(
                name,
                node,
                &if is_opaque { pointer("null") } else { self.debug_type(field.ty) },
                types.size(field.ty),
                offset,
            ));
        }
        let arguments = types.type_arguments(ty).iter().enumerate();
        let parameters: Vec<_> = arguments
            .map(|(index, &argument)| {
                format!(
                    "!DITemplateTypeParameter(name: \"T{index}\", type: {})",
                    self.debug_type(argument)
                )
            })
            .collect();
        structure(
            &name,
            bits,
            &members,
            &if parameters.is_empty() {
                String::new()
            } else {
                format!(", templateParams: {}", list(parameters))
            },
        )
    }

    /// The tag, then each variant's payloads as a struct. Those overlap.
    fn enum_members(&mut self, ty: Ty, name: &str, node: Node) -> Vec<String> {
        let (program, variants) = (self.program, self.program.types.variants(ty));
        let tags = list(variants.iter().enumerate().map(|(tag, variant)| {
            format!("!DIEnumerator(name: \"{}\", value: {tag})", &program.names[variant.name])
        }));
        let tag = format!(
            "!DICompositeType(tag: DW_TAG_enumeration_type, name: \"{name}.tag\", baseType: {}, size: 64, elements: {tags})",
            self.debug_type(Ty::INT)
        );
        let mut members = vec![member("tag", node, &tag, Layout::SLOT, 0)];
        for variant in variants.iter().filter(|variant| !variant.payloads.is_empty()) {
            let (record, mut slots) = (self.metadata.reserve(), Vec::new());
            for (slot, &payload) in
                (0..).zip(&variant.payloads).filter(|(_, payload)| !payload.has_no_value())
            {
                let described = self.debug_type(payload);
                let (described, size) = if program.is_boxed(payload) {
                    (pointer(&described), Layout::SLOT)
                } else {
                    (described, program.types.size(payload))
                };
                slots.push(member(
                    &format!("_{slot}"),
                    record,
                    &described,
                    size,
                    slot * Layout::SLOT,
                ));
            }
            let (variant_name, size) =
                (&program.names[variant.name], Layout::SLOT * variant.payloads.len() as u64);
            self.metadata.define(
                record,
                format_args!(
                    "{}",
                    structure(&format!("{name}.{variant_name}"), 8 * size, &slots, "")
                ),
            );
            members.push(member(
                variant_name,
                node,
                &record.to_string(),
                size,
                Layout::slot_offset(0),
            ));
        }
        members
    }
}

fn pointer(target: &str) -> String {
    format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {target}, size: 64)")
}

fn member(name: &str, parent: Node, ty: &str, size: u64, offset: u64) -> String {
    format!(
        "!DIDerivedType(tag: DW_TAG_member, name: \"{name}\", scope: {parent}, baseType: {ty}, size: {}, offset: {})",
        8 * size,
        8 * offset
    )
}

fn structure(name: &str, bits: u64, members: &[String], rest: &str) -> String {
    format!(
        "distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {bits}, elements: {}{rest})",
        list(members)
    )
}
