"""The official MCP client, on each transport and each generation of the protocol."""

import asyncio
import os
import unittest

from mcp import Client, StdioServerParameters
from support import DEADLINE_SECONDS, Benchmark, add, code_in

STATELESS = "2026-07-28"


def connect(server, mode="auto"):
    return Client(server, mode=mode, read_timeout_seconds=DEADLINE_SECONDS)


class Mcp(Benchmark, unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        # unittest turns it on, and it is slow and noisy.
        asyncio.get_running_loop().set_debug(False)

    def start(self, **options):
        self.server = self.serve(output_dir="output", task_ids=["code"], **options)
        return f"{self.server.url}/mcp"

    async def call(self, client, tool, **arguments):
        result = await client.call_tool(tool, arguments)
        self.assertFalse(result.is_error, result.content)
        self.assertFalse({"reward", "correct"} & result.structured_content.keys())
        if not result.structured_content["done"]:
            self.assertEqual({block.type for block in result.content}, {"text", "image"})
        return result.structured_content

    async def click(self, client, page):
        return await self.call(client, "browser_use", episode=page["episode"], **add(page["text"]))

    async def answer(self, client, page):
        end = await self.call(client, "terminate", episode=page["episode"], answer=code_in(page["text"]))
        self.assertTrue(end["done"])

    async def solve(self, client):
        page = await self.call(client, "reset", task_id="code")
        for _ in range(2):
            page = await self.click(client, page)
        await self.answer(client, page)

    async def solve_in_both_generations(self, server):
        for mode in ("auto", "legacy"):
            async with connect(server, mode) as client:
                self.assertEqual(client.protocol_version >= STATELESS, mode == "auto")
                tools = {tool.name for tool in (await client.list_tools()).tools}
                self.assertEqual(tools, {"reset", "browser_use", "terminate"})
                await self.solve(client)

    async def test_a_task_is_solved_over_http(self):
        await self.solve_in_both_generations(self.start())
        self.server.close()
        self.assertEqual(self.verdicts(), [(True, "terminated")] * 2)

    async def test_a_task_is_solved_over_standard_streams(self):
        arguments = "env --stdio --task-file tasks.jsonl --website-dir websites --task-id code".split()
        program = StdioServerParameters(command="webforge", args=arguments, env=dict(os.environ))
        await self.solve_in_both_generations(program)
        self.assertEqual(self.verdicts(), [(True, "terminated")] * 2)

    async def test_two_clients_on_one_task_do_not_disturb_each_other(self):
        url = self.start(workers=2)
        for mode in ("auto", "legacy"):
            async with connect(url, mode) as first, connect(url, mode) as second:
                clients = (first, second)
                pages = [await self.call(client, "reset", task_id="code") for client in clients]
                for count in (1, 2):
                    pages = await asyncio.gather(*map(self.click, clients, pages))
                    for page in pages:
                        self.assertIn(f"Count: {count}", page["text"])
                await asyncio.gather(*map(self.answer, clients, pages))
        self.server.close()
        self.assertEqual(self.verdicts(), [(True, "terminated")] * 4)

    async def test_a_second_reset_makes_the_first_episode_wrong(self):
        # With room for both, so that it is not the lack of a place that ends the first.
        url = self.start(workers=2)
        for mode in ("auto", "legacy"):
            async with connect(url, mode) as client:
                first = await self.call(client, "reset", task_id="code")
                await self.solve(client)
                late = await client.call_tool("browser_use", {"episode": first["episode"], **add(first["text"])})
                self.assertTrue(late.is_error, mode)
        self.server.close()
        self.assertEqual(self.verdicts(), [(False, "abandoned"), (True, "terminated")] * 2)
