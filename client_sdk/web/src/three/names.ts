// Finds what the server's names stand for in a glTF. three.js cleans and renumbers the names of its
// objects, so this goes by the file's own JSON.

interface Named {
  name?: string;
}

export interface GltfJson {
  nodes?: (Named & { children?: number[]; mesh?: number })[];
  meshes?: { extras?: { targetNames?: unknown } }[];
  materials?: Named[];
  skins?: { joints: number[] }[];
  animations?: { channels: { target: { node?: number } }[] }[];
}

/** The index in `NAME#INDEX`, which names one of several items with a name, or one with none. */
function numberedIn(items: readonly Named[], name: string, blank = ''): number | undefined {
  const [, stem, digits] = /^(.*)#(\d+)$/s.exec(name) ?? [];
  const item = digits ? items.at(Number(digits)) : undefined;
  if (!item) return undefined;
  return item.name === stem || (!item.name && stem === blank) ? Number(digits) : undefined;
}

/** The node of each joint, where the file has one. */
export function nodesOf(
  json: GltfJson,
  joints: readonly { name: string }[],
): (number | undefined)[] {
  const nodes = json.nodes ?? [];
  const byName = new Map<string, number[]>();
  nodes.forEach(({ name = '' }, index) => byName.set(name, [...(byName.get(name) ?? []), index]));

  // Of the nodes that share a name, the one in the rig moves or has one below it that does.
  const moving = new Set([
    ...(json.skins ?? []).flatMap((skin) => skin.joints),
    ...(json.animations ?? []).flatMap(({ channels }) => channels.map(({ target }) => target.node)),
  ]);
  const isInRig = (node: number): boolean =>
    moving.has(node) || !!nodes[node].children?.some(isInRig);

  return joints.map(({ name }) => {
    const named = byName.get(name) ?? [];
    if (named.length === 1) return named[0];
    return numberedIn(nodes, name) ?? named.find(isInRig) ?? named.at(0);
  });
}

export function materialOf(json: GltfJson, name: string): number | undefined {
  const materials = json.materials ?? [];
  const index = materials.findIndex((material) => material.name === name);
  return index >= 0 ? index : numberedIn(materials, name, 'material');
}

/** `label` is what follows `weights.`: a morph target's name, or its index. */
export function morphOf(json: GltfJson, node: number, label: string): number | undefined {
  const names = json.meshes?.[json.nodes?.[node].mesh ?? -1]?.extras?.targetNames;
  const index = Array.isArray(names) ? names.indexOf(label) : -1;
  if (index >= 0) return index;
  const digits = /(?:^|#)(\d+)$/.exec(label)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
