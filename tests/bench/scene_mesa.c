/* The scene in OpenGL, on llvmpipe. */
#include <GL/osmesa.h>
#include <stdio.h>

#include "tests/bench/scene.h"

struct gl_vertex {
    float position[4], texture[4], colour[4];
};

struct mesa_painter {
    OSMesaContext context;
    struct gl_vertex *vertices;
    GLsizei vertex_count;
    u32 pixels[SCENE_WIDTH * SCENE_HEIGHT];
};

/* As on the GS, only the texture is in perspective. OpenGL samples half a pixel further along. */
static struct gl_vertex convert(const struct scene_vertex *vertex) {
    struct gl_vertex converted = {
        .position = {(vertex->x + 0.5f) / SCENE_WIDTH * 2 - 1, (vertex->y + 0.5f) / SCENE_HEIGHT * 2 - 1,
                     (float)vertex->z / (1 << SCENE_DEPTH_BITS) * 2 - 1, 1},
        .texture = {vertex->s, vertex->t, 0, vertex->q},
    };
    for (unsigned i = 0; i < 4; i++) converted.colour[i] = (float)vertex->rgba[i] / 0x80;
    return converted;
}

static void set_state(const struct mesa_painter *painter, const struct scene *scene) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, SCENE_TEXTURE_SIZE, SCENE_TEXTURE_SIZE, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, scene->texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GEQUAL);
    glDisable(GL_DITHER);
    glClearDepth(0);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(4, GL_FLOAT, sizeof(struct gl_vertex), painter->vertices->position);
    glTexCoordPointer(4, GL_FLOAT, sizeof(struct gl_vertex), painter->vertices->texture);
    glColorPointer(4, GL_FLOAT, sizeof(struct gl_vertex), painter->vertices->colour);
}

static bool make_current(struct mesa_painter *painter) {
    return OSMesaMakeCurrent(painter->context, painter->pixels, GL_UNSIGNED_BYTE, SCENE_WIDTH, SCENE_HEIGHT);
}

struct mesa_painter *mesa_painter_create(const struct scene *scene, unsigned threads) {
    /* This counts threads besides the caller's, which only sets triangles up unless there are none. */
    char count[16];
    snprintf(count, sizeof count, "%u", threads == 1 ? 0 : threads);
    setenv("LP_NUM_THREADS", count, true);

    struct mesa_painter *painter = calloc(1, sizeof *painter);
    if (!painter) return NULL;
    painter->vertex_count = (GLsizei)scene->vertices.count;
    painter->vertices = calloc(scene->vertices.count, sizeof *painter->vertices);
    painter->context = OSMesaCreateContextExt(OSMESA_RGBA, SCENE_DEPTH_BITS, 0, 0, NULL);
    if (!painter->vertices || !painter->context || !make_current(painter) ||
        !strstr((const char *)glGetString(GL_RENDERER), "llvmpipe")) {
        mesa_painter_destroy(painter);
        return NULL;
    }
    for (size_t i = 0; i < scene->vertices.count; i++)
        painter->vertices[i] = convert(&scene->vertices.items[i]);
    set_state(painter, scene);
    return painter;
}

void mesa_painter_draw(struct mesa_painter *painter) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, painter->vertex_count);
    glFinish();
}

void mesa_painter_read(struct mesa_painter *painter, u32 *pixels) {
    memcpy(pixels, painter->pixels, sizeof painter->pixels);
}

void mesa_painter_destroy(struct mesa_painter *painter) {
    if (!painter) return;
    if (painter->context) OSMesaDestroyContext(painter->context);
    free(painter->vertices);
    free(painter);
}
