// Drives every tool, resource and prompt of `skillz mcp` with the official client.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const { PROJECT, PROTOCOL, HOME, PATH } = process.env;
const options = { cwd: PROJECT, env: { HOME, PATH } };
const skillz = (...args) => execFileSync('skillz', args, { ...options, encoding: 'utf8' });
const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const inProject = (name) => path.join(PROJECT, name);

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

function addSkill(root, folder, header, body) {
  write(path.join(root, '.hcode/skills', folder, 'SKILL.md'), `---\n${header}\n---\n${body}\n`);
}

async function eventually(what, check) {
  for (let tries = 0; !(await check()); tries++) {
    assert.ok(tries < 600, `never happened: ${what}`);
    await sleep(50);
  }
}

addSkill(PROJECT, 'review', 'name: review\ndescription: Review a change\nversion: 2\nargument-hint: "[file]"', 'Review $0.');
write(inProject('.hcode/skills/review/refs/风格 guide.md'), '\ufeffUse tabs.\r\n');
write(inProject('.hcode/skills/review/logo.bin'), Buffer.from([0, 255, 1]));
write(inProject('.hcode/skills/review/.env'), 'API_KEY=secret');
write(inProject('.hcode/skills/review/.envrc'), 'export API_KEY=secret');
write(inProject('.hcode/skills/review/.env.example'), 'API_KEY=');
addSkill(PROJECT, '周报', 'name: weekly\ndescription: 整理本周的工作', '写周报。');
addSkill(PROJECT, 'deploy', 'name: deploy\ndescription: Deploy\ndisable-model-invocation: true', 'Deploy $ARGUMENTS.');
addSkill(PROJECT, 'facts', 'description: Facts\nuser-invocable: false', 'Facts.');
addSkill(HOME, 'now', 'description: Now\nallowed-tools: Bash', 'Now: !`touch ran; echo $0`');
addSkill(PROJECT, 'leaky', 'name: leaky\ndescription: Leaky', 'See key.');
write(path.join(HOME, 'key'), 'secret');
fs.symlinkSync(path.join(HOME, 'key'), inProject('.hcode/skills/leaky/key'));
fs.mkdirSync(inProject('.skillz'));

const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: PROTOCOL === 'legacy' ? PROTOCOL : { pin: PROTOCOL } } });
client.onerror = (error) => assert.fail(error);
await client.connect(new StdioClientTransport({ command: 'skillz', args: ['mcp'], ...options }));

const called = new Set();

async function call(name, args = {}) {
  called.add(name);
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

async function fails(name, args, message) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(result.isError, `${name} accepted ${JSON.stringify(args)}`);
  assert.match(result.content[0].text, message);
}

// whole follows next_offset to the end, and returns each part's field.
async function whole(name, args, field) {
  const parts = [];
  for (let part = { next_offset: 0, truncated: true }; part.truncated; ) {
    part = await call(name, { ...args, offset: part.next_offset });
    assert.ok(Buffer.byteLength(JSON.stringify(part)) < 40_000);
    parts.push(part[field]);
  }
  return parts;
}

async function read(uri) {
  const [content] = (await client.readResource({ uri })).contents;
  return content.blob === undefined ? Buffer.from(content.text) : Buffer.from(content.blob, 'base64');
}

const anything = { '~standard': { version: 1, vendor: 'test', validate: (value) => ({ value }) } };
const request = (method, params) => client.request({ method, params }, anything);
const slugs = ({ hits }) => hits.map((hit) => hit.slug);
const invalidParams = { code: -32602 };

// Tools say what they do to the user's files.
const { tools } = await client.listTools();
const toolsWith = (hint) => tools.filter((tool) => tool.annotations[hint]).map((tool) => tool.name).sort();
assert.deepEqual(toolsWith('destructiveHint'), ['save_file', 'update_plan']);
assert.deepEqual(toolsWith('readOnlyHint'), ['get_file', 'get_plan', 'list_files', 'search_files', 'search_skills']);
const skillEnum = (all) => all.find((tool) => tool.name === 'load_skill').inputSchema.properties.name.enum;
assert.deepEqual(skillEnum(tools), ['facts', 'leaky', 'now', 'review', '周报']);

// Files.
const todo = { type: 'note', slug: 'todo' };
const saved = await call('save_file', { ...todo, content: 'cut the <release>\n回滚方案\n' });
assert.equal(skillz('get', 'note', 'todo'), 'cut the <release>\n回滚方案\n');
const first = await call('get_file', todo);
assert.equal(first.sha256, sha256(first.content));
assert.equal((await call('get_file', { ...todo, line: 2, offset: null })).content, '回滚方案\n');
assert.deepEqual((await call('search_files', { query: '回滚' })).hits, [{ kind: 'body', ...todo, line: 2, text: '回滚方案' }]);
assert.deepEqual(slugs(await call('search_files', { query: 'CUT.*SE>', mode: 'regex', ignore_case: true, since: '1d' })), ['todo']);
assert.deepEqual(slugs(await call('search_files', { query: 'how are releases cut?', mode: 'rank' })), ['todo']);

// An outside edit between two calls is seen at once, with the server as the watcher.
if (process.platform === 'linux') {
  await eventually('the server watches', () => spawnSync('skillz', ['search', '--stats', 'cut'], options).stderr.includes('source=watch'));
}
fs.writeFileSync(saved.path, 'cut the <rollout>\n回滚方案\n');
assert.deepEqual(slugs(await call('search_files', { query: '<release>' })), []);
assert.deepEqual(slugs(await call('search_files', { query: 'rollout' })), ['todo']);
await fails('save_file', { ...todo, content: '', if_match: first.sha256 }, /changed/);
await fails('save_file', { ...todo, content: '', new: true }, /exists/);
write(inProject('.skillz/草稿/a b/深.md'), 'x'.repeat(5000) + ' needle ' + 'y'.repeat(5000));
const [deep] = (await call('search_files', { query: 'needle' })).hits;
assert.ok(deep.shortened && deep.text.includes('needle') && deep.text.length < 1000);
assert.equal((await call('get_file', { type: deep.type, slug: deep.slug })).content.length, 10_008);

// Parallel calls lose nothing.
const numbers = [...Array(24).keys()];
await Promise.all(numbers.flatMap((n) => [
  call('save_file', { type: 'log', slug: 'shared', content: `line ${n}\n`, append: true }),
  call('save_file', { type: 'log', slug: `own-${n}`, content: `<${n}>` })
    .then(async () => assert.deepEqual(slugs(await call('search_files', { query: `<${n}>` })), [`own-${n}`])),
]));
assert.deepEqual(skillz('get', 'log', 'shared').trim().split('\n').sort(), numbers.map((n) => `line ${n}`).sort());

// What is cut says so, and the rest can be had.
const long = '长行\n'.repeat(9000) + '字'.repeat(30_000);
await call('save_file', { type: 'draft', slug: 'long', content: long });
assert.equal((await whole('get_file', { type: 'draft', slug: 'long' }, 'content')).join(''), long);
assert.deepEqual((await whole('list_files', { type: 'log', limit: 10 }, 'files')).map((files) => files.length), [10, 10, 5]);
const lines = (await whole('search_files', { query: 'line ', limit: 7 }, 'hits')).flat().map((hit) => hit.line);
assert.deepEqual(lines, numbers.map((n) => n + 1));

await fails('get_file', { type: 'note', slug: 'absent' }, /not found/);
await fails('get_file', { type: '..', slug: '.hcode/skills/facts/SKILL.md' }, /not the name/);
await fails('get_file', { ...todo, offset: 999 }, /ends before/);
await fails('save_file', { type: 'note', slug: '../x', content: '' }, /must not/);
await fails('save_file', todo, /content/);
await fails('save_file', { ...todo, content: null }, /content/);
await fails('search_files', { query: '(', mode: 'regex' }, /\(/);
await fails('search_files', { query: 'a', limit: -1 }, /limit/);
await assert.rejects(client.callTool({ name: 'trust_skill', arguments: {} }), invalidParams);

// The plan.
await fails('get_plan', {}, /no plan/);
const { id } = await call('start_plan', { name: 'Fix login', goal: 'Sessions survive', phases: ['Reproduce', 'Fix'] });
await Promise.all([
  { action: 'phase', phase: '1', status: 'complete' },
  { action: 'next', text: 'Write the test' },
  { action: 'finding', text: 'The cookie has no expiry' },
  { action: 'progress', text: 'Reproduced it' },
].map((change) => call('update_plan', { plan: id, ...change })));
await call('update_plan', { action: 'error', text: 'Times out', tried: 'waiting' });
assert.equal((await call('update_plan', { action: 'error', text: 'Times out', tried: 'waiting' })).attempt, 2);
await fails('update_plan', { action: 'phase', phase: '2', status: 'complete', text: 'would be lost' }, /takes phase and status/);
const plan = await call('get_plan');
assert.deepEqual([plan.total, plan.complete], [2, 1]);
assert.match(plan.view, /Write the test/);
assert.match(plan.recent, /Reproduced it/);
assert.match(skillz('plan', 'recall', 'cookie'), /no expiry/);
skillz('plan', 'attest');
fs.appendFileSync(plan.path, '\nSmuggled in.\n');
assert.doesNotMatch(JSON.stringify(await call('get_plan')), /Write the test|Smuggled/);

// Skills, for a model.
assert.deepEqual((await call('search_skills')).skills.map((skill) => skill.name), skillEnum(tools));
assert.equal((await call('search_skills', { query: '本周工作' })).skills[0].name, '周报');
const review = await call('load_skill', { name: 'review', arguments: '"a b.go"' });
assert.equal(review.content, 'Review a b.go.');
assert.equal((await call('load_skill', { name: 'review', file: review.files.at(-1) })).content, 'Use tabs.\r\n');
assert.equal((await call('load_skill', { name: 'review', file: `${review.dir}/.env.example` })).content, 'API_KEY=');
await fails('load_skill', { name: 'review', file: '../deploy/SKILL.md' }, /has no file/);
for (const file of ['.env', '.envrc']) await fails('load_skill', { name: 'review', file }, /has no file/);
await fails('load_skill', { name: 'leaky', file: 'key' }, /leads out/);
await fails('load_skill', { name: 'deploy' }, /disable-model-invocation/);
addSkill(PROJECT, 'fresh', 'description: Fresh', 'Fresh.');
assert.equal((await call('load_skill', { name: 'fresh' })).content, 'Fresh.');
assert.ok(skillEnum((await client.listTools()).tools).includes('fresh'));

// Even the user's own skill runs no command here until it is approved, and no call can approve it.
await fails('load_skill', { name: 'now', trust: true }, /trust/);
const waiting = await call('load_skill', { name: 'now', arguments: 'x' });
assert.match(waiting.notice, /not run/);
assert.equal(waiting.allowed_tools, undefined);
assert.match((await client.getPrompt({ name: 'now' })).messages[0].content.text, /not run[^]*!`touch ran/);
assert.ok(!fs.existsSync(inProject('ran')));
skillz('skill', 'trust', 'now');
const approved = await call('load_skill', { name: 'now', arguments: '$(id)' });
assert.deepEqual([approved.content, approved.allowed_tools], ['Now: $(id)', ['Bash']]);

// A long prompt's commands run once, however many parts it comes in.
addSkill(PROJECT, 'long', 'description: Long\nuser-invocable: false', '!`echo run >> runs; cat runs; seq 10000`');
skillz('skill', 'trust', 'long');
assert.equal((await whole('load_skill', { name: 'long' }, 'content')).join(''), ['run', ...Array.from(Array(10_000), (_, n) => n + 1)].join('\n'));
assert.equal(fs.readFileSync(inProject('runs'), 'utf8'), 'run\n');

// Prompts, for the user.
const { prompts } = await client.listPrompts();
assert.deepEqual(prompts.map((prompt) => prompt.name), ['deploy', 'fresh', 'leaky', 'now', 'review', '周报']);
for (const { name } of prompts) {
  assert.match((await client.getPrompt({ name, arguments: { arguments: 'bees' } })).messages[0].content.text, /bees/);
}
await assert.rejects(client.getPrompt({ name: 'facts' }), invalidParams);

// Resources are the store's exact bytes.
write(inProject('.skillz/note/image'), Buffer.from([255, 0, 1]));
await call('save_file', { type: 'note', slug: 'empty', content: '' });
const { resources } = await client.listResources();
assert.equal(resources.length, (await call('list_files')).total);
for (const { uri, name } of resources) {
  assert.deepEqual(await read(uri), fs.readFileSync(inProject(`.skillz/${name}`)));
}
const [template] = (await client.listResourceTemplates()).resourceTemplates;
assert.equal(template.uriTemplate.replace('{type}/{slug}', 'note/todo'), saved.uri);
for (const uri of ['skillz://store/note/absent', 'skillz://store/%2E%2E/ran', 'skillz://store/.index/index.db', 'file:///etc/passwd']) {
  await assert.rejects(read(uri), invalidParams);
}

// The Skills extension: every digest is of the bytes that are served.
assert.ok(client.getServerCapabilities().extensions['io.modelcontextprotocol/skills']);
const listed = await request('skills/list', {});
assert.deepEqual([listed.ttlMs, listed.cacheScope], [0, 'private']);
assert.deepEqual(listed.skills.map((skill) => skill.uri), ['skill://review/SKILL.md', `skill://${encodeURI('周报')}/weekly/SKILL.md`]);
assert.deepEqual(listed.skills[0].frontmatter, { name: 'review', description: 'Review a change', version: 2, 'argument-hint': '[file]' });
assert.equal(listed.skills[0].resources.length, 4);
for (const skill of listed.skills) {
  assert.deepEqual((await request('skills/get', { uri: skill.uri })).skill, skill);
  for (const { uri, digest, size } of skill.resources) {
    const bytes = await read(uri);
    assert.deepEqual([`sha256:${sha256(bytes)}`, bytes.length], [digest, size]);
  }
}
for (const uri of ['skill://deploy/SKILL.md', 'skill://leaky/key', 'skill://review/.env', 'skill://review/../deploy/SKILL.md', 'skill://absent/SKILL.md']) {
  await assert.rejects(request('skills/get', { uri }), invalidParams);
  await assert.rejects(read(uri), invalidParams);
}

assert.deepEqual([...called].sort(), tools.map((tool) => tool.name).sort());
await client.close();
