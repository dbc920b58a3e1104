// An ASP.NET Core server on a free port of the loopback address, which it prints.
using System;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();

var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
app.MapGet("/hello/{name}", (string name) => $"Hello, {name}");
app.MapGet("/fail", () => Results.StatusCode(500));
app.Start();
Console.WriteLine(string.Join(" ", app.Urls));
app.WaitForShutdown();
