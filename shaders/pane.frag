#version 330 core

// gui/figure/pane_image.cpp does the same without OpenGL, and a test compares the two.

uniform sampler2D texels;  // A value, and a tint, which is -1 if it is invalid.
uniform sampler2D colour_map;
uniform vec2 pane_corner;  // Its lower left, in pixels.
uniform bool swapped;
uniform vec2 origin;  // The texel column and row at that corner.
uniform vec2 per_pixel;
uniform int downsampling;  // 0 maximum, 1 mean, 2 first.
uniform bool composite;  // Whether a value is 0xRRGGBB.
uniform vec2 limits;
uniform vec4 tint_colours[5];
uniform vec3 invalid_colour;

out vec4 colour;

const int kWidestFootprint = 4;

vec3 components_of(float value) {
  if (!composite) return vec3(value);
  return (vec3((ivec3(value) >> ivec3(16, 8, 0)) & 255) + 0.5) / 256.0;
}

void main() {
  vec2 pixel = floor(gl_FragCoord.xy - pane_corner);
  if (swapped) pixel = pixel.yx;
  vec2 near = origin + per_pixel * pixel;
  vec2 far = origin + per_pixel * (pixel + 1.0);

  // A pixel shows every texel that starts within it, or else the one under its centre.
  bvec2 shrinks = greaterThan(abs(per_pixel), vec2(1.0));
  vec2 centre = floor(0.5 * (near + far));
  ivec2 first = ivec2(mix(centre, ceil(min(near, far)), shrinks));
  ivec2 last = ivec2(mix(centre, ceil(max(near, far)) - 1.0, shrinks));
  last = min(min(last, first + kWidestFootprint - 1), textureSize(texels, 0) - 1);

  vec3 value = vec3(0.0);
  int found = 0;
  int tint = 0;
  for (int row = max(first.y, 0); row <= last.y; ++row) {
    for (int col = max(first.x, 0); col <= last.x; ++col) {
      vec2 texel = texelFetch(texels, ivec2(col, row), 0).rg;
      if (texel.g < 0.0) continue;
      ++found;
      vec3 own = components_of(texel.r);
      if (found == 1) value = own;
      if (downsampling == 0) value = max(value, own);
      if (downsampling == 1) value = mix(value, own, 1.0 / float(found));
      tint = max(tint, int(texel.g));
    }
  }

  vec3 level = floor(clamp(256.0 * ((value - limits.x) / (limits.y - limits.x)), 0.0, 255.0));
  vec3 shown = composite ? level / 255.0 : texelFetch(colour_map, ivec2(level.r, 0), 0).rgb;
  shown = mix(shown, tint_colours[tint].rgb, tint_colours[tint].a);
  colour = vec4(found > 0 ? shown : invalid_colour, 1.0);
}
