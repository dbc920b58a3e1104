// Usage: node tests/browser/all.mjs
//
// The tests of the page. They run in one process, so that they share a browser.

import "./test_files.mjs";
import "./test_live.mjs";
import "./test_queries.mjs";
import "./test_report.mjs";
