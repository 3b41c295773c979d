//! The facts of the source: `lab.comments`, `lab.functions`, `lab.variables` and their kin.

use std::cell::OnceCell;
use std::rc::Rc;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table, UserDataRef};

use super::kit::Text;
use crate::judge::source::Handle;
use crate::judge::source::comments::comments;
use crate::judge::source::functions::Functions;
use crate::judge::source::printed::printed;
use crate::judge::source::variables::{Holds, Kind, Variable, Variables};

/// Each is worked out when a script first asks for it.
struct Facts {
    roots: Vec<Handle>,
    functions: OnceCell<Functions>,
    variables: OnceCell<Variables>,
}

pub fn register(lua: &Lua, lab: &Table, roots: Vec<Handle>) -> mlua::Result<()> {
    let facts = Rc::new(Facts { roots, functions: OnceCell::new(), variables: OnceCell::new() });
    lab.set("comments", facts.bind(lua, Facts::list_comments)?)?;
    lab.set("functions", facts.bind(lua, Facts::list_functions)?)?;
    lab.set("reach", facts.bind(lua, Facts::reach)?)?;
    lab.set("variables", facts.bind(lua, Facts::list_variables)?)?;
    lab.set("variable", facts.bind(lua, Facts::resolve)?)?;
    lab.set("draws", facts.bind(lua, Facts::list_draws)?)?;
    lab.set("printed", facts.bind(lua, |facts, _, hole: Text| Ok(printed(&facts.roots, &hole)))?)
}

impl Facts {
    fn bind<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        self: &Rc<Self>,
        lua: &Lua,
        method: fn(&Self, &Lua, A) -> mlua::Result<R>,
    ) -> mlua::Result<mlua::Function> {
        let facts = self.clone();
        lua.create_function(move |lua, arguments| method(&facts, lua, arguments))
    }

    fn functions(&self) -> &Functions {
        self.functions.get_or_init(|| Functions::new(&self.roots))
    }

    fn variables(&self) -> &Variables {
        self.variables.get_or_init(|| Variables::new(&self.roots))
    }

    fn list_comments(&self, lua: &Lua, (): ()) -> mlua::Result<Table> {
        let list = lua.create_table()?;
        for comment in comments(&self.roots) {
            let table = lua.create_table()?;
            table.raw_set("text", comment.text)?;
            table.raw_set("node", comment.node)?;
            table.raw_set("last_line", comment.last_line)?;
            list.raw_push(table)?;
        }
        Ok(list)
    }

    fn list_functions(&self, lua: &Lua, (): ()) -> mlua::Result<Table> {
        let list = lua.create_table()?;
        for function in &self.functions().all {
            let table = lua.create_table()?;
            table.raw_set("name", function.name.as_str())?;
            table.raw_set("body", function.body.clone())?;
            table.raw_set("entry", function.is_entry())?;
            table.raw_set("reached", self.functions().reached.contains(&function.name))?;
            list.raw_push(table)?;
        }
        Ok(list)
    }

    fn reach(&self, _: &Lua, node: UserDataRef<Handle>) -> mlua::Result<Vec<Handle>> {
        Ok(self.functions().reach(&node))
    }

    fn list_variables(&self, lua: &Lua, (): ()) -> mlua::Result<Table> {
        let list = lua.create_table()?;
        for variable in &self.variables().all {
            list.raw_push(variable_table(lua, variable)?)?;
        }
        Ok(list)
    }

    fn resolve(&self, lua: &Lua, node: UserDataRef<Handle>) -> mlua::Result<(Option<Table>, bool)> {
        let (variable, is_element) = self.variables().resolve(&node);
        Ok((variable.map(|variable| variable_table(lua, variable)).transpose()?, is_element))
    }

    fn list_draws(&self, lua: &Lua, (): ()) -> mlua::Result<Table> {
        let list = lua.create_table()?;
        for draw in self.variables().draws(&self.roots) {
            let variable = draw.variable.map(|variable| variable_table(lua, variable));
            let table = lua.create_table()?;
            table.raw_set("node", draw.call)?;
            table.raw_set("variable", variable.transpose()?)?;
            table.raw_set("holds", draw.holds.map(name_of))?;
            list.raw_push(table)?;
        }
        Ok(list)
    }
}

fn name_of(holds: Holds) -> &'static str {
    match holds {
        Holds::Text => "text",
        Holds::Integer => "integer",
    }
}

fn variable_table(lua: &Lua, variable: &Variable) -> mlua::Result<Table> {
    let kind = match variable.kind {
        Kind::Variable => "variable",
        Kind::Parameter => "parameter",
        Kind::Function => "function",
    };
    let table = lua.create_table()?;
    table.raw_set("name", variable.name.as_str())?;
    table.raw_set("node", variable.node.clone())?;
    table.raw_set("kind", kind)?;
    table.raw_set("type", variable.type_name.as_str())?;
    table.raw_set("holds", variable.holds.map(name_of))?;
    table.raw_set("many", variable.is_many)?;
    table.raw_set("constant", variable.is_constant)?;
    table.raw_set("value", variable.value.clone())?;
    Ok(table)
}
