// Reads a JSON array of queries, and prints for each what Microsoft's KQL library makes of it.
"use strict";
require("@kusto/language-service-next/bridge.min.js");
require("@kusto/language-service-next/Kusto.Language.Bridge.min.js");

const { GlobalState, KustoCode, Symbols } = Kusto.Language;

const tables = {
  counters: "host:string, object:string, instance:string, counter:string, value:real, labels:dynamic",
  customMetrics:
    "name:string, value:real, valueSum:real, valueCount:long, valueMin:real, valueMax:real, " +
    "valueStdDev:real, cloud_RoleName:string, cloud_RoleInstance:string, customDimensions:dynamic",
  tcp:
    "direction:string, size:long, remote_addr:string, remote_port:long, local_port:long, " +
    "pid:long, process:string",
};
const symbols = Object.entries(tables).map(([name, columns]) =>
  Symbols.TableSymbol.From(`(timestamp:datetime, ${columns})`).WithName(name),
);
const globals = GlobalState.Default.WithDatabase(new Symbols.DatabaseSymbol.ctor("tacho", symbols));

// The fields of events have no schema, so such a query is checked for its syntax alone.
function complaints(query) {
  const code = /^\s*(\/\/.*\s*)*events\b/.test(query)
    ? KustoCode.Parse(query, globals)
    : KustoCode.ParseAndAnalyze(query, globals);
  const list = code.GetDiagnostics();

  return Array.from({ length: list.Count }, (_, i) => list.getItem(i))
    .filter((diagnostic) => diagnostic.Severity === "Error")
    .map((diagnostic) => diagnostic.Message);
}

console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(complaints)));
