// A StatsD backend that prints each flush as one line of JSON, for statsd.py to read.
exports.init = (startTime, config, events) => {
  events.on("flush", (time, { counters, gauges }) => {
    console.log(JSON.stringify({ counters, gauges }));
  });
  return true;
};
