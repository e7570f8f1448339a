// Runs a Lua program on LuaJ's bytecode interpreter: tables, metatables, closures, strings and
// arithmetic.

import org.luaj.vm2.LuaValue;
import org.luaj.vm2.lib.jse.JsePlatform;

public class Main {
  static Work work() throws Exception {
    LuaValue simulate = JsePlatform.standardGlobals().load(Inputs.file("harbour.lua"), "harbour.lua").call();
    LuaValue text = LuaValue.valueOf(Inputs.sentence(13, 2000));
    return () -> simulate.call(text).tojstring().hashCode();
  }
}
