# Settings for webforge. Fill in `llm`; everything else is optional.
#
# A commented-out line shows the default. If its note starts with "Unset", the value is only an example.
# Any value may contain ${ENV_VAR}, and `--set section.key=value` overrides any setting.

# The agent's model. A field with no value and no default is not sent, unless the API requires it.
llm:
  model: gpt-5.4-mini                  # The model's name; on Azure, the deployment's.
  base_url: https://api.openai.com/v1  # The API's base URL, such as http://localhost:8080/v1.
  api_key: your-api-key-here           # Or ${OPENAI_API_KEY}. For a local server, remove this line.
  # api_type: openai                   # openai (chat completions), azure, responses or anthropic.
                                       # OpenAI's models need responses to reason while they use tools.
  # api_version: 2024-10-21            # Unset. Azure's api-version, or Anthropic's anthropic-version.
  # max_tokens: 40960                  # Unset: full and simple send this value, the paper's. null sends no limit.
  # temperature: 1.0                   # Unset: full and simple send this value, the paper's. null sends none.
  # seed: 42                           # Unset. The provider's sampling seed.
  # reasoning_effort: medium           # Unset. Passed to the provider, for example low, medium or high.
  # stream: true                       # Unset: streams only when the agent or the server needs it.
  # extra_body: {top_p: 0.95}          # Unset. Fields to merge into each request.
  # extra_headers: {X-Title: webforge} # Unset. HTTP headers to add to each request.
  # requests_per_minute: 60            # Unset: no limit. All workers share the limit.
  # price: {input: 0.75, cached_input: 0.075, cache_write: 0.75, output: 4.5}  # Unset. Per million tokens.

# The judge model, for answers that the rules cannot decide. It takes the same keys as `llm`.
# Until you replace the placeholder key, those answers stay unjudged.
judge_llm:
  model: gpt-5.4-mini
  base_url: https://api.openai.com/v1
  api_key: your-judge-api-key-here

# Optional models, each with the same keys as `llm`.
# text_llm: {}                         # The navidom agent's large text model. Falls back to llm.
# secondary_llm: {}                    # Its small vision model. Falls back to llm.
# secondary_text_llm: {}               # Its small text model. Falls back to secondary_llm, text_llm, then llm.
# forge_llm: {}                        # The model that generates tasks in `forge`. Falls back to llm.
# forge_review_llm: {}                 # The model that reviews them. Falls back to forge_llm, then llm.
# forge_player_llm: {}                 # The model that plays them blind. Falls back to forge_llm, then llm.

agent:
  # type: full                         # full, simple, oracle, webvoyager, navidom, computer or command.
  # max_steps: 50                      # The maximum turns in an attempt. webvoyager and navidom have their own defaults.
  # history: full                      # compact drops older observations from the conversation.
  # extra_actions: false               # true adds hover, drag, click_at, and right and double clicks.
  # task_timeout_seconds: 1800         # Unset: no limit. An attempt's time limit, counting only the agent's own time.
  # prompt_dir: my-prompts             # Unset. Files here replace the built-in prompts of the same name.
  # save_trace: true                   # Store each attempt's messages, actions and screenshots.
  # llm_timeout_seconds: 600           # The timeout of one model call. The llm_* settings apply to every model.
  # llm_retry_count: 10                # How many times a failed call is retried.
  # llm_retry_wait_seconds: 10         # The initial wait between retries.
  # command: [python3, my_agent.py]    # Unset. For type command: your program and its arguments.
  # interface: cdp                     # For type command: cdp gives it a browser to drive, mcp our actions as tools.
  # dialect: generic                   # Unset: generic. For type computer: also anthropic, openai, qwen or ui-tars.
  # variant: fara-7b                   # Unset. For type computer: the form of the dialect that some models need.
  # coordinates: pixels                # Unset: the dialect's habit. For type computer: pixels, or a grid to 1000.
  # search_url: https://www.google.com/  # The search engine of webvoyager, and of navidom, whose default is Bing.
  # save_accessibility_tree: false     # For webvoyager: store the tree even when screenshots are used.
  # fix_box_color: true                # For webvoyager: draw all set-of-marks boxes in black.

image:                                 # The computer agent has its own defaults here.
  # use_image: true                    # false sends the model only the page's text.
  # set_of_marks: true                 # For MCP and OpenEnv clients: false draws no boxes or indexes on screenshots.
  # resize_width: 1024                 # Wider screenshots are scaled down to this; 0 turns that off.
  # max_height: 2048                   # Taller screenshots are scaled down to this; 0 turns that off.
  # viewport_expansion: 0              # Pixels above and below the viewport to observe; -1 is the whole page.
  # max_images_per_turn: 3             # Unset: no limit, except for webvoyager and computer. The most in a request.

browser:
  # executable: /usr/bin/chromium      # Unset: Chromium or Chrome is found on the PATH or in Playwright's cache.
  # headless: true                     # false shows the window.
  # sandbox: true                      # false where Chromium's sandbox cannot start, as in Docker. Off as root.
  # args: [--disable-lcd-text]         # Unset. Further switches for Chromium.
  # viewport: {width: 1280, height: 1100}  # In CSS pixels. webvoyager has its own default.
  # locale: en-US                      # The language that pages see.
  # timezone: UTC                      # The IANA time zone that pages see.
  # proxy: http://proxy:3128           # Unset. An http, https, socks4 or socks5 proxy, perhaps with user:password@.
  # settle_timer_ms: 2000              # The longest page timer to wait for after an action.
  # settle_max_ms: 10000               # The longest total wait after an action.
  # clock: real                        # With virtual, page time moves only inside actions, and a run replays exactly.
  # start_time: 2025-03-01T09:30:00Z   # Unset: now, or today's noon on the virtual clock. Where a page's clock starts.
  # seed: 1                            # Unset: none, or the attempt's on the virtual clock. Seeds pages' random numbers.
  # allow: [http://localhost:8080]     # Unset. Local or private origins to allow besides the task's own.
  # user_agent: Surveyor/2.0           # Unset: that of an ordinary Chrome.
  # storage_state: state.json          # Unset. A sign-in saved by Playwright, with which every attempt starts.
  # cdp_url: http://localhost:9222     # Unset. A running or hosted browser, for live tasks.
  # network: assets                    # Unset: assets for served sites, open for live ones. offline blocks external hosts.

pipeline:
  # max_workers: 1                     # How many attempts run at once.
  # repeats: 1                         # How many attempts each task gets.
  # max_cost: 25                       # Unset: no limit. No attempt starts once the run has cost this much.
  # max_total_tokens: 50000000         # Unset: no limit. The same budget, in tokens.
  # seed: 0                            # The seed that a task's code gets in its first attempt; each repeat adds one.
  # task_code_timeout_seconds: 30      # For a task's server to answer, and for each run of its setup, done or check.
  # idle_timeout_seconds: 600          # An MCP or OpenEnv client that is silent this long loses its episode.
