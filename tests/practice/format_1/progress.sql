BEGIN TRANSACTION;
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY,
    round TEXT NOT NULL,
    challenge TEXT NOT NULL,        -- its id, after "hunt:" for a bug hunt
    at REAL NOT NULL,
    status TEXT NOT NULL,           -- passed, failed, error or kept
    code TEXT NOT NULL,
    score REAL NOT NULL,
    seconds REAL,
    hints INTEGER NOT NULL,
    saw_reference INTEGER NOT NULL,
    missed TEXT NOT NULL,           -- the ids of core rules, with spaces between
    missed_stretch TEXT NOT NULL
);
INSERT INTO "attempts" VALUES(1,'bfca2d98a5f6442c','tool-dispatcher',1798000300.0,'failed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
',83.3,300.0,0,0,'result','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(2,'bfca2d98a5f6442c','tool-dispatcher',1798000420.0,'passed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
',100.0,420.0,1,0,'','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(3,'bfca2d98a5f6442c','tool-dispatcher',1798000481.0,'kept','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
# A note.
',0.0,NULL,0,0,'','');
INSERT INTO "attempts" VALUES(4,'fe26be4e99932f01','memory-store',1798000731.0,'failed','class AgentMemoryStore:
    def __init__(self):
        self.users = {}

    def put(self, user, key, text):
        self.users.setdefault(user, {})[key] = text

    def get(self, user, key):
        return self.users.get(user, {}).get(key)

    def delete(self, user, key):
        return self.users.get(user, {}).pop(key, None) is not None

    def list_keys(self, user):
        return sorted(self.users.get(user, {}))
',30.0,200.0,1,0,'matching ranking','');
INSERT INTO "attempts" VALUES(5,'83ccea556c20b8d9','hunt:tool-dispatcher',1798000762.0,'failed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
',83.3,30.0,0,0,'result','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(6,'83ccea556c20b8d9','hunt:tool-dispatcher',1798000822.0,'passed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
',100.0,90.0,0,0,'','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(7,'779520609d5f6b8d','hunt:tool-dispatcher',1798000853.0,'failed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
',83.3,30.0,0,0,'result','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(8,'9dd3f554cdd1b7a3','memory-store',1798001254.0,'failed','class AgentMemoryStore:
    def __init__(self):
        self.users = {}

    def put(self, user, key, text):
        self.users.setdefault(user, {})[key] = text

    def get(self, user, key):
        return self.users.get(user, {}).get(key)

    def delete(self, user, key):
        return self.users.get(user, {}).pop(key, None) is not None

    def list_keys(self, user):
        return sorted(self.users.get(user, {}))
',30.0,400.0,0,0,'matching ranking','');
INSERT INTO "attempts" VALUES(9,'9dd3f554cdd1b7a3','hunt:tool-dispatcher',1798001354.0,'passed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
',100.0,100.0,0,0,'','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(10,'c8c450e37757492f','tool-dispatcher',1798001614.0,'passed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
# In a mock.
',100.0,240.0,0,0,'','blame hostile-json async-tools');
CREATE TABLE hunts (
    subject TEXT PRIMARY KEY,       -- the name of the hunt, or of the mock interview that it is in
    challenge TEXT NOT NULL,
    name TEXT NOT NULL,             -- this and the rest: see `Bug`
    rule TEXT NOT NULL,
    symptom TEXT NOT NULL,
    planted TEXT NOT NULL,
    mended TEXT NOT NULL
);
INSERT INTO "hunts" VALUES('tool-dispatcher_2026-12-23_050001','tool-dispatcher','0 is lost','result','Sums come back empty.','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
');
INSERT INTO "hunts" VALUES('tool-dispatcher_2026-12-23_050002','tool-dispatcher','0 is lost','result','Sums come back empty.','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
');
INSERT INTO "hunts" VALUES('mock_2026-12-23_060000','tool-dispatcher','0 is lost','result','Sums come back empty.','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
');
CREATE TABLE ratings (
    challenge TEXT NOT NULL,
    question TEXT NOT NULL,         -- its text, so that one that is reworded counts as new
    at REAL NOT NULL,
    rating TEXT NOT NULL            -- missed, partly or knew
);
INSERT INTO "ratings" VALUES('tool-dispatcher','How does the model know the arguments?',1798001615.0,'knew');
INSERT INTO "ratings" VALUES('tool-dispatcher','What if a tool hangs?',1798001620.0,'missed');
CREATE TABLE round_details (
    round TEXT NOT NULL,
    name TEXT NOT NULL,             -- ended, replaced_at, later_hints or spent: see `Round`
    key TEXT NOT NULL,              -- the level for later_hints, the challenge for spent, or ''
    value REAL NOT NULL,            -- it only ever grows
    PRIMARY KEY (round, name, key)
);
INSERT INTO "round_details" VALUES('e662452d92992543','replaced_at','',1798000481.0);
INSERT INTO "round_details" VALUES('fe26be4e99932f01','later_hints','2',2.0);
INSERT INTO "round_details" VALUES('9dd3f554cdd1b7a3','spent','memory-store',400.0);
INSERT INTO "round_details" VALUES('9dd3f554cdd1b7a3','spent','tool-dispatcher',100.0);
INSERT INTO "round_details" VALUES('9dd3f554cdd1b7a3','ended','',1.0);
INSERT INTO "round_details" VALUES('c8c450e37757492f','spent','tool-dispatcher',240.0);
CREATE TABLE rounds (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,          -- a challenge's id, or a mock interview's name
    turn INTEGER NOT NULL,          -- of a subject's rounds, the highest is the present one
    elapsed REAL NOT NULL DEFAULT 0,
    running INTEGER NOT NULL DEFAULT 0,
    changed_at REAL NOT NULL DEFAULT 0,
    hints INTEGER NOT NULL DEFAULT 0,
    saw_reference INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "rounds" VALUES('bfca2d98a5f6442c','tool-dispatcher',0,420.0,0,1798000420.0,1,0);
INSERT INTO "rounds" VALUES('e662452d92992543','tool-dispatcher',1,50.0,0,1798000531.0,0,1);
INSERT INTO "rounds" VALUES('fe26be4e99932f01','memory-store',0,0.0,1,1798000531.0,1,0);
INSERT INTO "rounds" VALUES('83ccea556c20b8d9','tool-dispatcher_2026-12-23_050001',0,90.0,0,1798000822.0,0,0);
INSERT INTO "rounds" VALUES('779520609d5f6b8d','tool-dispatcher_2026-12-23_050002',0,0.0,1,1798000823.0,0,1);
INSERT INTO "rounds" VALUES('9dd3f554cdd1b7a3','mock_2026-12-23_060000',0,520.0,0,1798001374.0,0,0);
INSERT INTO "rounds" VALUES('c8c450e37757492f','mock_2026-12-23_070000',0,0.0,1,1798001374.0,0,0);
COMMIT;
PRAGMA user_version = 1;
