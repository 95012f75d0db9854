# What providers' errors and finish reasons mean. The first row whose conditions all hold decides, and
# `classify.rs` says what follows from each meaning.
#
#   finish   One of the reasons that a reply gives for its end. A row without this key is for errors.
#   status   One of these HTTP statuses.
#   code     One of the codes or types that the error names.
#   words    A regular expression that is found in its codes or message. Letter case never matters. It may
#            capture numbers of tokens: `context`, and `prompt`, or `total` with perhaps its `output`.
#   refuses  It objects to one of these fields of the request.
#   waits    Whether it says when to try again.
#   example  A message that the row is for. A test holds that no earlier row takes it.
#   source   Where that reply can be seen.

# Finish reasons

- means: malformed_call
  finish: [malformed_function_call, unexpected_tool_call]
  source: https://github.com/NousResearch/hermes-agent/pull/83882
- means: malformed_call
  finish: [schema_enforcement_failed]
  source: anthropic 2.25.0, types/message.py
- means: {needs: other_prompt}
  finish: [reasoning_extraction]
  source: anthropic 2.25.0, types/refusal_stop_details.py
- means: prompt_too_long
  finish: [model_context_window_exceeded]
  source: anthropic 2.25.0, types/stop_reason.py
- means: filtered
  finish: [content_filter, refusal, sensitive, safety, prohibited_content, blocklist, spii, image_safety]
  source: litellm, litellm_core_utils/core_helpers.py
- means: filtered
  finish: [recitation]
  source: https://github.com/gbaptista/gemini-ai/issues/21
- means: filtered
  finish: [guardrail_intervened]
  source: https://github.com/pydantic/pydantic-ai/issues/7816
- means: out_of_tokens
  finish: [length, max_tokens, model_length, max_output_tokens]
  source: litellm, litellm_core_utils/core_helpers.py; mistralai, models/chatcompletionchoice.py
- means: transient
  finish: [error, error_finish, network_error, insufficient_system_resource]
  source: https://github.com/pydantic/pydantic-ai/issues/2844
- means: transient
  finish: [abort]
  source: https://github.com/vllm-project/vllm/issues/57082
- means: transient
  finish: [failed, in_progress, cancelled, queued, incomplete]
  source: openai 3.76.1, types/responses/response_status.py
- means: finished
  finish: [stop, tool_calls, tool_call, function_call, end_turn, stop_sequence, tool_use, eos, eos_token, completed]
  source: litellm, litellm_core_utils/core_helpers.py

# The model wrote a call that the server could not read. These come first, as they quote the model, which must
# not be able to pass for another kind of error.

- means: malformed_call
  words: 'error parsing tool call'
  example: "error parsing tool call: raw='insufficient funds', err=invalid character 'i'"
  source: https://github.com/continuedev/continue/issues/10221
- means: malformed_call
  words: 'XML syntax error on line|expected element type <\w+> but have'
  example: 'XML syntax error on line 8: element <function> closed by </parameter>'
  source: https://github.com/continuedev/continue/issues/12680
- means: malformed_call
  code: [tool_use_failed, output_parse_failed]
  source: https://github.com/groq/groq-typescript/issues/103
- means: malformed_call
  words: 'failed to call a function|tool call validation failed'
  example: 'tool call validation failed: parameters for tool terminate did not match schema'
  source: https://github.com/HunorLaczko/ha-groq-cloud-api/issues/20
- means: malformed_call
  words: 'failed to parse (tool call arguments|input at pos)'
  example: 'Failed to parse tool call arguments as JSON: [json.exception.parse_error.101] parse error at line 1'
  source: https://github.com/vxcontrol/pentagi/issues/313
- means: malformed_call
  words: 'unexpected tokens remaining in message header|while expecting start token'
  example: 'Unexpected token 12606 while expecting start token 200006'
  source: https://github.com/vllm-project/vllm/issues/22515
- means: malformed_call
  words: 'model produced invalid sequence'
  example: 'Model produced invalid sequence as part of ToolUse.'
  source: https://github.com/langchain-ai/langchain-aws/issues/567

# Passing faults that look lasting

- means: rate_limit
  words: 'allocated quota exceeded|error-code#token-limit'
  example: 'You exceeded your current quota. For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit'
  source: https://help.aliyun.com/zh/model-studio/error-code#token-limit
- means: rate_limit
  status: [402]
  words: 'in.flight'
  example: 'This request would exceed your available credits given your current in-flight requests.'
  source: https://github.com/aiosbrain/aios-team-brain/pull/658
- means: transient
  words: 'context size has been exceeded'
  example: 'Context size has been exceeded.' # llama.cpp's slots share one cache, which other requests have filled.
  source: https://github.com/ggml-org/llama.cpp/issues/23652
- means: transient
  words: 'function id .* degraded'
  example: 'Function id 0: DEGRADED'
  source: https://github.com/diegosouzapw/OmniRoute/issues/8248

# The account

- means: {needs: quota}
  words: 'usage limit for this billing cycle|reached your specified .{0,20}usage limits'
  example: 'You have reached your specified API usage limits.'
  source: https://github.com/anthropics/claude-code/issues/2127
- means: {needs: key}
  status: [401, 407]
  source: https://github.com/popjane/free_chatgpt_api/issues/3
- means: {needs: key}
  code: [invalid_api_key, authentication_error, permission_error, api_key_invalid, permission_denied]
  source: https://platform.claude.com/docs/zh-CN/api/errors.md; https://github.com/continuedev/continue/issues/10513
- means: {needs: key}
  words: 'api key (not valid|expired)|(incorrect|invalid|pass a valid) api.key'
  example: 'API key not valid. Please pass a valid API key.'
  source: https://github.com/can1357/oh-my-pi/issues/449
- means: {needs: region}
  words: 'unsupported_country_region|user location is not supported'
  example: 'User location is not supported for the API use.'
  source: https://github.com/poenl/gemini-api/issues/4; https://github.com/home-assistant/core/issues/120072
- means: {needs: quota}
  words: '\wPerDay' # Google words a day's quota like a minute's. Only its id tells them apart.
  example: 'GenerateRequestsPerDayPerProjectPerModel'
  source: https://github.com/langgenius/dify/issues/19838
- means: rate_limit
  words: '\wPerMinute'
  example: 'GenerateContentInputTokensPerModelPerMinute-FreeTier'
  source: https://github.com/google-gemini/gemini-cli/issues/8437
- means: {needs: credit}
  code: [insufficient_quota, billing_hard_limit_reached]
  source: https://github.com/OpenHands/OpenHands/issues/998
- means: {needs: credit}
  code:
    - credit_balance_exhausted
    - billing_not_active
    - organization_spend_limit_exceeded
    - project_spend_limit_exceeded
    - organization_usage_limit_exceeded
  source: openai 3.76.1, types/beta/session_turn_error.py
- means: {needs: credit}
  words: 'billing_error|enforced_spend_limit_reached|credit balance is too low'
  example: 'Your credit balance is too low to access the Anthropic API.'
  source: https://github.com/anthropics/claude-quickstarts/issues/83
- means: {needs: credit}
  words: 'exceeded_current_quota_error|insufficient (balance|credits|funds)'
  example: 'Your account is suspended due to insufficient balance'
  source: https://github.com/666ghj/BettaFish/issues/524
- means: {needs: credit}
  words: 'credits are depleted'
  example: 'Your prepayment credits are depleted.'
  source: https://discuss.ai.google.dev/t/billing-sync-bug-prepay-balance-shows-r-0-429-resource-exhausted-despite-funded-prepaid-balance/170539
- means: {needs: credit}
  words: 'used all available credits'
  example: 'Your team has either used all available credits or reached its monthly spending limit.'
  source: https://github.com/continuedev/continue/issues/10373
- means: {needs: credit}
  words: 'budget_exceeded|budget has been exceeded|ExceededBudget'
  example: 'Budget has been exceeded! Current cost: 26.075, Max budget: 25.0'
  source: litellm 1.114.2, exceptions.py
- means: {needs: credit}
  code: [arrearage]
  source: https://github.com/tencentmusic/supersonic/issues/1572
- means: {needs: credit}
  code: ['1113', '1309']
  source: https://docs.bigmodel.cn/cn/api/api-code
- means: {needs: quota}
  code: ['1304', '1308', '1310']
  source: https://docs.bigmodel.cn/cn/api/api-code
- means: {needs: credit}
  status: [402]
  source: https://github.com/continuedev/continue/issues/10121
- means: {needs: quota}
  status: [429]
  words: 'per.day\b|daily (quota|limit)'
  waits: false # With a short wait, it is a window that rolls.
  example: 'Rate limit exceeded: free-models-per-day.'
  source: https://github.com/Gitlawb/openclaude/issues/936

# The pace

- means: over_allowance
  words: 'request too large for .* per min\w* \(\w+\): limit (?<context>\d+), requested (?<total>\d+)'
  example: 'Request too large for gpt-4o in organization org-0 on tokens per min (TPM): Limit 30000, Requested 36278.'
  source: https://github.com/Aider-AI/aider/issues/1880; https://github.com/cottongeeks/podscript/issues/20
- means: rate_limit
  status: [429]
  source: https://github.com/microsoft/sample-app-aoai-chatGPT/issues/406
- means: rate_limit
  code: [rate_limit_exceeded, rate_limit_error, slow_down, resource_exhausted, ThrottlingException, '1302']
  source: https://github.com/googleapis/python-genai/issues/2065; https://github.com/RooCodeInc/Roo-Code/issues/5050

# The context. llama.cpp answers 500 to some of these and of what follows, so words come before statuses.

- means: no_room_unless_unset # vLLM stops counting just past its limit, so its figures promise too much room.
  words: "model's context length is only|prompt contains at least \\d+"
  example: "You passed 24577 input tokens and requested 40960 output tokens. However, the model's context length is only 65536 tokens"
  source: https://github.com/vllm-project/vllm/issues/42474
- means: no_room
  words: 'maximum context length is (?<context>\d+) tokens and your request has (?<prompt>\d+) input tokens'
  example: "This model's maximum context length is 64001 tokens and your request has 24235 input tokens"
  source: https://github.com/claude-code-best/claude-code/issues/272
- means: no_room
  words: 'maximum context length is (?<context>\d+) tokens.*requested \D*(?<total>\d+) tokens.*\b(?<output>\d+) (tokens )?(in|for) the (completion|output)'
  example: "This model's maximum context length is 4096 tokens. However, you requested 4118 tokens (3118 in the messages, 1000 in the completion)."
  source: https://github.com/evalstate/fast-agent/issues/621; https://github.com/RooCodeInc/Roo-Code/issues/11998
- means: no_room
  words: 'maximum context length is (?<context>\d+) tokens.*messages resulted in (?<prompt>\d+) tokens'
  example: "This model's maximum context length is 8192 tokens. However, your messages resulted in 8227 tokens."
  source: https://github.com/crewAIInc/crewAI-examples/issues/121
- means: no_room
  words: 'exceed context limit: (?<prompt>\d+) \+ \d+ > (?<context>\d+)'
  example: 'input length and `max_tokens` exceed context limit: 199759 + 8192 > 200000'
  source: https://github.com/continuedev/continue/issues/6080
- means: no_room
  words: 'exceeded model token limit(: (?<context>\d+) \(requested: (?<total>\d+))?'
  example: 'Invalid request: Your request exceeded model token limit: 262144 (requested: 269030)'
  source: https://github.com/MoonshotAI/kimi-cli/issues/2011
- means: no_room
  words: 'tokens \+ \W?max_new_tokens\W? must \D+(?<context>\d+)\. Given: (?<prompt>\d+)'
  example: '`inputs` tokens + `max_new_tokens` must be <= 2048. Given: 1887 `inputs` tokens and 1024 `max_new_tokens`'
  source: https://github.com/opea-project/GenAIInfra/issues/487
- means: prompt_too_long
  words: 'prompt is too long: \d+ tokens >'
  example: 'prompt is too long: 285744 tokens > 200000 maximum'
  source: https://github.com/anomalyco/opencode/pull/13018
- means: prompt_too_long
  words: 'input tokens exceed the configured limit'
  example: 'Input tokens exceed the configured limit of 272000 tokens.'
  source: https://github.com/cline/cline/issues/5474
- means: prompt_too_long
  words: 'input token count.{0,40}exceeds the maximum'
  example: 'The input token count (1200293) exceeds the maximum number of tokens allowed (1048576).'
  source: https://github.com/google-gemini/gemini-cli/issues/6678
- means: prompt_too_long
  words: 'range of input length should be'
  example: 'Range of input length should be [1, 204800]'
  source: https://github.com/QwenLM/qwen-code/issues/98
- means: prompt_too_long
  words: 'input token length too long'
  example: 'Input token length too long'
  source: https://platform.kimi.ai/docs/api/errors
- means: prompt_too_long
  words: 'exceed_context_size_error|exceeds the available context size'
  example: 'the request exceeds the available context size'
  source: https://github.com/ggml-org/llama.cpp/pull/15780
- means: prompt_too_long
  words: 'input length .{0,20} exceeds the maximum allowed length'
  example: 'Input length (30000 tokens) exceeds the maximum allowed length (28666 tokens).'
  source: sglang 0.5.9, srt/managers/utils.py
- means: prompt_too_long
  words: "longer than the (context|maximum model|model's context) length|too long to fit into the model"
  example: 'The decoder prompt (length 16476) is longer than the maximum model length of 16384.'
  source: https://github.com/nvidia-cosmos/cosmos-rl/issues/403; https://github.com/vllm-project/vllm/issues/12165
- means: prompt_too_long
  words: 'initial prompt is greater than the context length|loaded with context length of only'
  example: 'The number of tokens to keep from the initial prompt is greater than the context length'
  source: https://github.com/tinyhumansai/openhuman/issues/3550
- means: prompt_too_long
  code: ['1261']
  source: https://docs.bigmodel.cn/cn/api/api-code
# These do not say what was counted, so less output is tried.
- means: no_room
  words: 'ContextWindowExceeded|(input|prompt) is too long'
  example: 'litellm.ContextWindowExceededError: Input is too long for requested model.'
  source: https://github.com/continuedev/continue/issues/9722
- means: no_room
  words: "context_length_exceeded|maximum (context|prompt) length|context (length|window) (has been |is )?exceed|exceeds? (the )?(model's )?(maximum )?context (size|window|limit|length)"
  example: "This model's maximum prompt length is 131072 but the request contains 537812 tokens"
  source: https://github.com/earendil-works/pi, packages/ai/src/utils/overflow.ts

# Filters

- means: filtered
  words: 'content_filter|ResponsibleAIPolicyViolation|content management policy'
  example: "The response was filtered due to the prompt triggering Azure OpenAI's content management policy."
  source: https://github.com/compl-ai/compl-ai/issues/20
- means: filtered
  code: [content_policy_violation, image_content_policy_violation, misalignment_policy_violation, bio_policy]
  source: openai 3.76.1, types/responses/response_error.py
- means: filtered
  code: [cyber_policy]
  source: https://github.com/openai/codex, codex-rs/codex-api/src/api_bridge_tests.rs
- means: filtered
  words: '(input|prompt) was flagged'
  example: 'Invalid prompt: your prompt was flagged as potentially violating our usage policy.'
  source: https://github.com/BeehiveInnovations/pal-mcp-server/issues/178
- means: filtered
  words: 'blocked by content filtering'
  example: 'Output blocked by content filtering policy'
  source: https://github.com/cline/cline/issues/5
- means: filtered
  words: 'content exists risk'
  example: 'Content Exists Risk'
  source: https://github.com/666ghj/BettaFish/issues/108
- means: filtered
  words: 'data_?inspection_?failed'
  example: 'InternalError.Algo.DataInspectionFailed: Input text data may contain inappropriate content.'
  source: https://github.com/camel-ai/owl/issues/432
- means: filtered
  code: ['1301']
  source: https://docs.bigmodel.cn/cn/api/api-code

# The model

- means: {needs: responses_api}
  words: 'tools with reasoning_effort are not supported|only (supported|available) (in|on) \S* ?responses|use \S*v1/responses'
  example: 'This model is only supported in v1/responses and not in v1/chat/completions.'
  source: https://github.com/GEMISIS/leviath/issues/333; https://github.com/docker/docker-agent/issues/313
- means: {needs: vision}
  words: '\b(images?|image_url|vision|multi-?modal)( inputs?| content)?\W? (is|are) (not |un|only )supported|missing data required for image input'
  example: 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj'
  source: https://github.com/xorbitsai/inference/issues/5169
- means: {needs: vision}
  words: "(not|n't|that) support (\\w+ )?\\W?(image|vision|multi-?modal)s?(_url| input|\\W*$|[.,;:])"
  example: 'No endpoints found that support image input'
  source: https://github.com/NousResearch/hermes-agent/pull/23411
- means: {needs: vision}
  words: 'unknown variant \W?image_url'
  example: 'messages[7]: unknown variant `image_url`, expected `text`'
  source: https://github.com/1jehuang/jcode/issues/310
- means: {needs: vision}
  words: 'not a (multi-?modal|vision) model|at most 0 image'
  example: 'facebook/opt-125m is not a multimodal model'
  source: https://github.com/studio-dots-ai/dots.ocr/issues/61
- means: {needs: tools}
  words: '--enable-auto-tool-choice|--tool-call-parser|requires --jinja'
  example: 'tools param requires --jinja flag'
  source: https://github.com/langchain4j/langchain4j/issues/3475; https://github.com/defilantech/LLMKube/issues/126
- means: {needs: tools}
  words: "(not|n't|that) support \\W?(tools|tool (use|call)|function.call)|\\b(tools|tool use|(tool|function).call(s|ing))\\W? (is|are) not (supported|enabled)"
  example: 'registry.ollama.ai/library/qwen:4b does not support tools'
  source: https://github.com/FoundationAgents/OpenManus/issues/220
- means: {needs: tools}
  status: [400, 422]
  refuses: [tools]
  example: 'Unrecognized request argument supplied: tools'
  source: openai 3.76.1, types/shared/error_object.py, whose `param` names the field
- means: {needs: reasoning}
  status: [400, 422]
  words: 'reasoning[._]effort|\beffort parameter|output_config|adaptive thinking|not support thinking|thinking\.type'
  example: 'adaptive thinking is not supported on this model'
  source: anthropic 2.25.0, types/thinking_config_param.py, for the names of the fields
- means: {needs: reasoning}
  status: [400, 422]
  refuses: [reasoning, thinking, enable_thinking]
  example: "Unknown parameter: 'enable_thinking'"
  source: openai 3.76.1, types/shared/error_object.py, whose `param` names the field
- means: {needs: model}
  code: [model_not_found, DeploymentNotFound, '1211', '1311']
  source: https://github.com/jianchang512/pyvideotrans/issues/499; https://github.com/OpenBMB/AgentVerse/issues/140
- means: {needs: model}
  words: '\bmodels?\b\W{0,3}(\S{1,100} )?(does not exist|(is |was )?not (found|exist))|not a valid model|(invalid|unknown|no such) model\b'
  example: "model 'llama2' not found, try pulling it first"
  source: https://github.com/ollama/ollama-python/issues/149; https://github.com/ConardLi/easy-dataset/issues/9
- means: {needs: model}
  words: 'supported (API )?model names are'
  example: 'The supported API model names are deepseek-flash, deepseek-v4-pro, but you passed plain.'
  source: https://github.com/ooboqoo/interview-coder-cn/issues/87

# The size of the request

- means: too_many_images
  words: 'many-image requests|too (many|much) (images|media)'
  example: 'Too much media: 0 document pages + 103 images > 100'
  source: https://github.com/anthropics/claude-code/issues/3397; https://github.com/anthropics/claude-code/issues/14412
- means: too_many_images
  words: '(at most|up to|maximum of|more than|only supports?) (\d+|one) image'
  example: 'At most 1 image(s) may be provided in one request.'
  source: https://github.com/vllm-project/vllm/issues/13513
- means: too_many_images
  words: '(number|count) of (input )?images|image count'
  example: 'Exceeded maximum number of images (50) allowed in the request.'
  source: https://github.com/anomalyco/opencode/issues/39677; sglang 1.0.1, srt/managers/tokenizer_manager.py
- means: too_large
  words: 'request_too_large|BadRequest\.TooLarge|max bytes to request body|(request|payload|body|entity)( size)? (is )?(too large|exceeds the (limit|maximum))'
  example: 'Exceeded limit on max bytes to request body : 6291456'
  source: https://github.com/langgenius/dify/issues/35311; https://github.com/earendil-works/pi/issues/401
- means: too_large
  status: [413]
  source: RFC 9110, 15.5.14

# Statuses alone. Any other error is retried if its status is 5xx or it has none, and else is a refusal of this
# one request. That includes 403, which gateways give for a request that they dislike.

- means: {needs: address}
  status: [301, 302, 303, 307, 308, 404, 405, 410]
  source: RFC 9110, 15.4 and 15.5
- means: transient
  status: [408, 409, 425, 498, 499]
  source: openai 3.76.1, _base_client.py, for 408 and 409; RFC 8470, for 425
