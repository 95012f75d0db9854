//! `drawChart`, in Chromium.

use serde_json::{Value, json};

use crate::support::Workspace;

/// Runs the body of an async function beside a canvas, and gives what it returns.
fn beside_a_canvas(script: &str) -> Value {
    let workspace = Workspace::new();
    let page = format!(
        "<script src=chart.js></script><div id=box style='width: 500px'><canvas id=canvas></canvas></div>
        <p id=out></p><script>
          const sales = {{type: 'bar', title: 'Sales', labels: ['May', 'June'], series: {{Shop: [-1.5, 6.25]}}}};
          (async () => {{ {script} }})().then((result) => out.textContent = `Result ${{JSON.stringify(result)}}`);
        </script>"
    );
    workspace.add_task("chart", "-", &page);
    workspace.write("websites/chart/chart.js", include_str!("../../benchmark_data/demo/shared/chart.js"));
    workspace.add_solution("chart", json!([{"do": "read", "pattern": "Result (?<answer>.+)"}]));
    workspace.eval(&["--agent", "oracle"]).exits(0);
    workspace.result("chart")["answer"].as_str().unwrap().parse().unwrap()
}

#[test]
fn each_type_is_drawn_at_its_css_size_and_keeps_its_data_out_of_the_text() {
    let result = beside_a_canvas(
        "const charts = [sales, {...sales, type: 'line', printValues: true}, {...sales, type: 'pie', series: {Shop: [50, 150]}}];
         const pictures = new Set([canvas.toDataURL()]);
         window.devicePixelRatio = 2;
         const data = charts.map((chart) => {
           drawChart(canvas, chart);
           pictures.add(canvas.toDataURL());
           const {rows, tolerance, ticks} = canvas[Symbol.for('chart')];
           return [rows[1].value, tolerance, ticks.join(' ')];
         });
         return [data, pictures.size, canvas.width, canvas.clientWidth, canvas.ariaLabel, box.textContent];",
    );
    let ticks = "-2 -1 0 1 2 3 4 5 6 7";
    let data = json!([[6.25, 0.135, ticks], [6.25, 0, ticks], [150, 3, ""]]);
    assert_eq!(result, json!([data, 4, 1000, 500, "Sales (pie chart)", ""]));
}

#[test]
fn bad_arguments_say_what_to_fix() {
    let cases = [
        ("box, sales", "must be a <canvas>"),
        ("canvas, {...sales, data: []}", "no option \"data\""),
        ("canvas, {...sales, type: 'donut'}", "type must be"),
        ("canvas, {...sales, labels: ['May']}", "a list of 1 numbers"),
        ("canvas, {...sales, series: {Shop: [1, '2']}}", "the string 2 for \"June\""),
        ("canvas, {...sales, type: 'pie'}", "values of 0 or more"),
    ];
    let calls = cases.map(|(arguments, _)| format!("[{arguments}]")).join(",");
    let errors = beside_a_canvas(&format!(
        "return [{calls}].map((call) => {{ try {{ drawChart(...call) }} catch (error) {{ return error.message }} }})"
    ));
    for (index, (_, remedy)) in cases.iter().enumerate() {
        assert!(errors[index].as_str().is_some_and(|error| error.contains(remedy)), "{remedy}: {errors}");
    }
}
