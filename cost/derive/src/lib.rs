//! `#[derive(Adt)]`, which `cost` exports. It writes only safe code: a list of names and types, and
//! two functions that take the fields in that order.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Ident, LitStr, Result, parse_macro_input};

/// Lets a struct cross into Limbo as an adt, and an enum as a `ref` to a pick adt.
///
/// Names stay the same, and unnamed fields are `t0`, `t1` and so on. Where a name is one of Limbo's
/// keywords, give another with `#[limbo(rename = "name")]`.
#[proc_macro_derive(Adt, attributes(limbo))]
pub fn derive_adt(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input).unwrap_or_else(Error::into_compile_error).into()
}

/// The code for one struct, or one variant of an enum.
struct Shape {
    /// An array that describes its fields.
    fields: TokenStream,
    /// An expression that builds it from `reader`.
    read: TokenStream,
    /// A pattern that binds its fields, and statements that give those to `writer`.
    pattern: TokenStream,
    write: TokenStream,
}

fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let refuse = |why| Err(Error::new_spanned(&input.ident, why));
    if !input.generics.params.is_empty() {
        return refuse("an adt has one name, so it cannot be generic");
    }
    let (constants, read, write) = match &input.data {
        Data::Struct(data) => {
            let Shape { fields, read, pattern, write } = shape(quote!(Self), &data.fields)?;
            let constants = quote!(const FIELDS: &'static [::cost::derived::Field] = &#fields;);
            (constants, read, quote!(let #pattern = self; #write))
        }
        Data::Enum(data) if data.variants.is_empty() => return refuse("a pick needs a variant"),
        Data::Enum(data) => {
            let (mut variants, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
            for (tag, variant) in data.variants.iter().enumerate() {
                let (ident, name) = (&variant.ident, limbo_name(&variant.ident, &variant.attrs)?);
                let Shape { fields, read, pattern, write } =
                    shape(quote!(Self::#ident), &variant.fields)?;
                variants.push(quote!(::cost::derived::Variant { name: #name, fields: &#fields }));
                reads.push(quote!(#tag => #read));
                writes.push(quote!(#pattern => { writer.variant(#tag)?; #write }));
            }
            let constants = quote! {
                const IS_ENUM: bool = true;
                const VARIANTS: &'static [::cost::derived::Variant] = &[#(#variants),*];
            };
            let read = quote!(match reader.tag() { #(#reads,)* _ => ::core::unreachable!() });
            (constants, read, quote!(match self { #(#writes)* }))
        }
        Data::Union(_) => return refuse("only a struct or an enum can be an adt"),
    };
    let (ident, name) = (&input.ident, limbo_name(&input.ident, &input.attrs)?);
    Ok(quote! {
        #[automatically_derived]
        impl ::cost::Adt for #ident {
            const NAME: &'static str = #name;
            #constants

            #[inline]
            fn read_fields(
                mut reader: ::cost::derived::Reader,
            ) -> ::core::result::Result<Self, ::cost::ValueError> {
                ::core::result::Result::Ok(#read)
            }

            #[inline]
            fn write_fields(
                self,
                mut writer: ::cost::derived::Writer,
            ) -> ::core::result::Result<(), ::cost::ValueError> {
                #write
                ::core::result::Result::Ok(())
            }
        }
    })
}

fn shape(path: TokenStream, fields: &Fields) -> Result<Shape> {
    let mut described = Vec::new();
    for (place, field) in fields.iter().enumerate() {
        let ident = field.ident.clone().unwrap_or_else(|| format_ident!("t{place}"));
        let (name, ty) = (limbo_name(&ident, &field.attrs)?, &field.ty);
        described.push(quote!(::cost::derived::Field::of::<#ty>(#name)));
    }
    let members: Vec<_> = fields.members().collect();
    let bound: Vec<_> = (0..members.len()).map(|place| format_ident!("field_{place}")).collect();
    Ok(Shape {
        fields: quote!([#(#described),*]),
        read: quote!(#path { #(#members: reader.field()?),* }),
        pattern: quote!(#path { #(#members: #bound),* }),
        write: quote!(#(writer.field(#bound)?;)*),
    })
}

fn limbo_name(ident: &Ident, attributes: &[Attribute]) -> Result<String> {
    let mut name = ident.unraw().to_string();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("limbo")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("rename") {
                return Err(meta.error("expected `rename = \"name\"`"));
            }
            name = meta.value()?.parse::<LitStr>()?.value();
            Ok(())
        })?;
    }
    Ok(name)
}
