document.body.append("tacho");
