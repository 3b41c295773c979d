//! `lab.query`, and the nodes that it returns.

use mlua::{
    Lua, LuaSerdeExt, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, UserDataRef,
};

use crate::judge::script::kit::Text;
use crate::judge::source::Handle;
use crate::language::Language;

fn id(handle: &Handle) -> u64 {
    (handle.file.number as u64) << 32 | handle.place as u64
}

impl UserData for Handle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("kind", |_, this| Ok(this.kind()));
        fields.add_field_method_get("text", |lua, this| lua.create_string(this.text()));
        fields.add_field_method_get("file", |_, this| Ok(this.file.source.name.clone()));
        fields.add_field_method_get("line", |_, this| Ok(this.line()));
        fields.add_field_method_get("id", |_, this| Ok(id(this)));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("parent", |_, this, ()| Ok(this.parent()));
        methods.add_method("children", |_, this, ()| Ok(this.children()));
        methods.add_method("field", |_, this, name: Text| Ok(this.field(&name)));
        methods.add_meta_method(MetaMethod::Eq, |_, this, other: UserDataRef<Self>| {
            Ok(id(this) == id(&other))
        });
    }
}

pub fn register(lua: &Lua, lab: &Table, roots: Vec<Handle>) -> mlua::Result<()> {
    // A C program's headers are taken for C++ by their names.
    let languages = || roots.iter().map(|root| root.file.source.language);
    if let Some(language) =
        languages().find(|language| *language == Language::C).or(languages().next())
    {
        lab.set("language", lua.to_value(&language)?)?;
    }
    let query = move |lua: &Lua, (query, under): (Text, Option<UserDataRef<Handle>>)| {
        let list = lua.create_table()?;
        for root in under.as_deref().map_or(&roots[..], std::slice::from_ref) {
            for captures in root.query(&query).map_err(mlua::Error::runtime)? {
                // Of a capture that repeats, the first node stands.
                list.raw_push(lua.create_table_from(captures.into_iter().rev())?)?;
            }
        }
        Ok(list)
    };
    lab.set("query", lua.create_function(query)?)
}
