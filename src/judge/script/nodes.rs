//! `lab.query` and `lab.nodes`, and the nodes that they return.

use mlua::{
    Lua, LuaSerdeExt, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, UserDataRef,
};

use crate::judge::script::kit::{MOST_ITEMS, Text};
use crate::judge::source::Handle;
use crate::language::Language;

impl UserData for Handle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("kind", |_, this| Ok(this.kind()));
        fields.add_field_method_get("text", |lua, this| lua.create_string(this.text()));
        fields.add_field_method_get("file", |_, this| Ok(this.file.source.name.clone()));
        fields.add_field_method_get("line", |_, this| Ok(this.line()));
        fields.add_field_method_get("id", |_, this| Ok(this.id()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("parent", |_, this, ()| Ok(this.parent()));
        methods.add_method("children", |_, this, ()| Ok(this.children()));
        methods.add_method("field", |_, this, name: Text| Ok(this.field(&name)));
        methods.add_method("holds", |_, this, other: UserDataRef<Self>| Ok(this.holds(&other)));
        methods.add_meta_method(MetaMethod::Eq, |_, this, other: UserDataRef<Self>| {
            Ok(this.id() == other.id())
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
    lab.set("files", roots.clone())?;
    let files = roots.clone();
    let nodes = move |_: &Lua, (kinds, under): (Text, Option<UserDataRef<Handle>>)| {
        let kinds: Vec<_> = kinds.split_whitespace().collect();
        let all = under.as_deref().map_or(&files[..], std::slice::from_ref);
        let all = all.iter().flat_map(Handle::descendants);
        Ok(all.filter(|node| kinds.contains(&node.kind())).take(MOST_ITEMS).collect::<Vec<_>>())
    };
    lab.set("nodes", lua.create_function(nodes)?)?;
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
